#include "capture/source_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/probe.h"
#include "model/feed_shape.h"

namespace tidemark {

using namespace std::chrono_literals;

SourceView::SourceView(const Project& project, const SourceSpec& spec,
                       const std::vector<const Step*>& feeds, bool surveyed, const States& states,
                       Instant now)
    : project_(project), spec_(spec), source_(connect(spec)) {
  std::vector<Relation> relations;
  for (const Step* feed : feeds) {
    try {
      const auto& feed_spec = std::get<FeedSpec>(feed->spec);
      relations.push_back(source_->describe(feed_spec));
      if (surveyed && feed_spec.watermark) {
        take_survey(*feed, relations.back(), states.find(feed->name.text), now);
      }
    } catch (const Error& error) {
      if (error.fault() == Fault::Interrupted) throw;
      failures_[feed] = std::current_exception();
    }
  }
  if (!surveys_.empty()) {
    const auto writers = lingering_writers();
    for (auto& [feed, survey] : surveys_) survey.writers = writers;
  }
  source_->open_view(relations);
  probe("source.view_open");
}

Relation SourceView::relation(const Step& feed) {
  if (const auto failure = failures_.find(&feed); failure != failures_.end()) {
    std::rethrow_exception(failure->second);
  }
  // Again, now that the table is locked against changes of its columns.
  return source_->describe(std::get<FeedSpec>(feed.spec));
}

void SourceView::take_survey(const Step& feed, Relation relation, const State* past, Instant now) {
  const auto& watermark = std::get<FeedSpec>(feed.spec).watermark;
  if (!watermark) return;
  Selection selection(project_, feed, *source_, std::move(relation), past);
  if (past != nullptr) selection.read_as(widened_by_history(*past, selection.columns()));
  const Stamp stamp(project_, *watermark, selection, spec_.zone);

  MarkRange range;
  if (stamp.is_time()) {
    // A client may stamp a row shortly before its transaction begins.
    Transactions* transactions = source_->transactions();
    const Instant settled =
        transactions == nullptr ? now : std::min(now, transactions->clock() - 1min);
    range = {.from = micros(kBeginning),
             .to = std::min(stamp.mark_of(settled) + 1, stamp.horizon(now))};
  }
  const auto highest_in = [&](MarkRange among) {
    const SourceSql& sql = source_->sql();
    return read_integers(
        *source_->read(fmt::format("SELECT {} {}", sql.highest(stamp.at_source()),
                                   selection.from_where(sql.within(stamp.at_source(), among))),
                       {{.name = "mark", .type = {.kind = Kind::BigInt}}}))[0][0];
  };
  std::optional<Mark> mark;
  if (past != nullptr && past->capture.watermark.floor > range.from) {
    mark = highest_in({.from = past->capture.watermark.floor, .to = range.to});
  }
  if (!mark) mark = highest_in(range);
  surveys_.emplace(&feed, Survey{.stamp = stamp, .mark = mark.transform([&](Mark highest) {
                                   return stamp.lowest_after(highest);
                                 })});
}

/// Most transactions are short, so a moment's wait spares the next run reading rows again.
std::optional<Names> SourceView::lingering_writers() {
  Transactions* transactions = source_->transactions();
  if (transactions == nullptr) return std::nullopt;
  std::optional<Names> writers = transactions->open_writers();
  for (int looks = 0; writers && !writers->empty() && looks < 5; ++looks) {
    std::this_thread::sleep_for(5ms);
    Names open = transactions->open_writers().value_or(*writers);
    std::erase_if(open, [&](const std::string& writer) {
      return writer != Transactions::kUnnamedWriter && !std::ranges::contains(*writers, writer);
    });
    writers = std::move(open);
  }
  return writers;
}

}  // namespace tidemark
