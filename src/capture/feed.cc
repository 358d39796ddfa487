#include "capture/feed.h"

#include <fmt/format.h>

#include "base/probe.h"
#include "capture/recorded/follow.h"
#include "capture/snapshot.h"
#include "capture/watermark.h"
#include "model/feed_shape.h"

namespace tidemark {
namespace {

ChangeRules rules_of(const FeedSpec& spec, const Selection& selection) {
  ChangeRules rules = spec.rules;
  if (spec.watermark && !rules.changed_at && !rules.dated_at_previous_run &&
      selection.columns()[selection.index_of(spec.watermark->column)].type.can_be_time()) {
    rules.changed_at = spec.watermark->column;
  }
  if (rules.changed_at) {
    rules.changed_at->text = selection.columns()[selection.index_of(*rules.changed_at)].name;
  }
  return rules;
}

void require_same_source(const Feed& feed, const Transactions::Lineage& lineage) {
  const auto& [identity, progress, started] = lineage;
  CaptureState& state = feed.work.state.capture;
  if (!state.identity.empty() && (identity != state.identity || progress < state.progress)) {
    if (!feed.options.full) {
      throw Error(Fault::Source,
                  fmt::format("source {} was restored from a backup or replaced since the last run",
                              feed.spec.source.text),
                  "If that is as it should be, run with --full to take it as it is now.");
    }
    state = {};
  }
  state.identity = identity;
  state.progress = progress;
  // Once a restored server has caught up with its former progress, it looks merely restarted.
  if (!state.started.empty() && started != state.started && feed.spec.reconcile)
    state.watermark.reconciled_at = state.record.reconciled_at = kMinusInfinity;
}

void widen(const Feed& feed, const Misfit& misfit) {
  const Column& column = feed.selection.widen(misfit);
  if (column.type.kind == Kind::Text) {
    const bool has_history =
        !feed.store.journal().empty() && !contains(feed.store.unfilled(), column.name);
    if (has_history && !feed.options.full) {
      throw Error(Fault::Data, misfit.what(),
                  "Mend the value in the source, or run with --full to keep the column as text.");
    }
    feed.progress.notice(fmt::format("{}, so it is kept as text", misfit.what()));
  }
}

void capture_once(const Feed& feed, SourceView& view) {
  feed.store.conform(feed.selection.columns(), feed.selection.key());
  // A position that is not kept up would be wrong if its method were chosen again.
  CaptureState& state = feed.work.state.capture;
  if (!feed.spec.watermark) state.watermark = {};
  if (feed.spec.is_recorded()) {
    follow_record(feed, view);
  } else {
    state.record = {.subscriber = state.record.subscriber};
    feed.fill_new_columns();
    feed.spec.watermark
        ? capture_by_watermark(feed, *feed.spec.watermark, view.survey(feed.work.step))
        : compare_whole(feed, std::nullopt);
  }
  feed.store.guard_deletes();
}

}  // namespace

Stream Feed::watched(Stream rows) const {
  return read_ahead(
      observed(std::move(rows), [this](std::int64_t count) { progress.rows_read(count); }));
}

Stream Feed::read(const std::string& rows) const {
  return watched(source.read(fmt::format("SELECT * FROM {} r", rows), selection.columns()));
}

Stream Feed::scan(const std::string& condition) const {
  const Names& stretches = selection.relation().stretches;
  // An index may serve a `where`, and would then be searched once for each stretch.
  if (stretches.empty() || !spec.where.empty()) return read(selection.rows(condition));
  Names queries;
  for (const std::string& stretch : stretches) {
    queries.push_back(
        fmt::format("SELECT * FROM {} r", selection.rows(join({stretch, condition}, " AND "))));
  }
  return watched(readers.read(std::move(queries), selection.columns()));
}

void Feed::load(Stream rows, const std::optional<std::string>& covers,
                const std::string& deferred) const {
  if (store.journal().empty()) {
    probe("shortcut.empty_feed");
    return store.fill(std::move(rows), selection.key_is_certain());
  }
  const Temp received = work.temp(*std::exchange(rows, nullptr));
  store.merge({.rows = received,
               .key_is_certain = selection.key_is_certain(),
               .covers = covers,
               .deferred = deferred});
}

std::vector<std::vector<std::optional<std::int64_t>>> Feed::integers(Names queries,
                                                                     std::size_t width) const {
  return read_integers(
      *readers.read(std::move(queries), Columns(width, {.type = {.kind = Kind::BigInt}})));
}

std::int64_t Feed::rows_at_source() const {
  return integers({"SELECT count(*) " + selection.from_where(kEveryRow)}, 1)[0][0].value_or(0);
}

std::int64_t Feed::rows_mirrored() const {
  // Then they are the live rows, whose number is known.
  if (spec.rules.deletes != ChangeRules::Deletes::Keep && !spec.rules.deleted_when)
    return work.state.rows;
  return work.value(fmt::format("SELECT count(*) FROM {} r", store.journal().mirror())).integer();
}

void Feed::fill_new_columns() const {
  if (!store.unfilled().empty()) store.backfill(work.temp(*scan()));
}

bool Feed::reconcile_is_due(std::int64_t last) const {
  return work.orders.thorough || last == kMinusInfinity ||
         (spec.reconcile && work.orders.now >= instant_at(last) + *spec.reconcile);
}

std::string Feed::version() const {
  const Transactions* transactions = source.transactions();
  return transactions == nullptr ? "" : transactions->version(selection.relation());
}

std::optional<std::string> Feed::written_since(const std::string& version) const {
  const Transactions* transactions = source.transactions();
  if (transactions == nullptr || work.state.is_bag()) return std::nullopt;
  return transactions->written_since(selection.relation(), version);
}

void capture(Work& work, SourceView& view, const CaptureOptions& options, Progress& progress,
             const std::function<void()>& commit) {
  const auto& spec = std::get<FeedSpec>(work.step.spec);
  Selection selection(work.project, work.step, view.source(), view.relation(work.step),
                      &work.state);
  selection.read_as(fit_to_history(work, selection.columns()));
  if (selection.key() != (work.state.is_bag() ? Names{} : work.state.key)) work.start_over();
  FeedStore store(work, rules_of(spec, selection));
  Readers readers(view.source(), selection.relation(), work.project.parallel);
  const Feed feed{.work = work,
                  .spec = spec,
                  .source = view.source(),
                  .selection = selection,
                  .readers = readers,
                  .store = store,
                  .options = options,
                  .progress = progress,
                  .commit = commit};
  const Transactions* transactions = feed.source.transactions();
  if (transactions != nullptr) require_same_source(feed, transactions->lineage());
  while (true) {
    try {
      capture_once(feed, view);
      if (transactions != nullptr) work.state.capture.started = transactions->lineage().started;
      return;
    } catch (const Misfit& misfit) {
      widen(feed, misfit);
    }
  }
}

void capture_shape(Work& work, SourceView& view, const State* past) {
  const auto& spec = std::get<FeedSpec>(work.step.spec);
  Selection selection(work.project, work.step, view.source(), view.relation(work.step), past);
  if (past != nullptr && past->definition == work.step.definition) {
    selection.read_as(widened_by_history(*past, selection.columns()));
  }
  if (spec.watermark) {
    std::ignore = Stamp(work.project, *spec.watermark, selection,
                        work.project.sources.at(spec.source.text).zone);
  }
  FeedStore(work, rules_of(spec, selection)).conform(selection.columns(), selection.key());
  view.source()
      .read(fmt::format("SELECT * FROM {} r WHERE 1 = 0", selection.rows()), selection.columns())
      ->next();
}

}  // namespace tidemark
