#include "capture/recorded/follow.h"

#include <fmt/format.h>

#include "base/probe.h"
#include "capture/recorded/events.h"
#include "capture/snapshot.h"

namespace tidemark {
namespace {

/// A value that has long been mended should not turn its column into text. If it is still in the
/// table, the comparison will meet it.
std::optional<Events> fitting_events(const Feed& feed, Recording& recording,
                                     const Spelling& spelling) {
  try {
    return load_events(feed, recording, spelling);
  } catch (const Misfit& misfit) {
    if (feed.options.full || !Selection(feed.selection).widen(misfit).type.is(Kind::Text)) throw;
    recording.note_gap(fmt::format("the recorded changes are passed over, as {}", misfit.what()));
    return std::nullopt;
  }
}

/// False if the rows do not add up: a key that the source does not enforce was held by two.
bool replay(const Feed& feed, Recording& recording, const Spelling& spelling) {
  if (recording.size() == 0) return true;
  const auto fitting = fitting_events(feed, recording, spelling);
  if (!fitting) return false;
  const Events& events = *fitting;
  const bool must_add_up =
      feed.work.state.is_bag() ? events.removes : !feed.selection.key_is_primary();
  const std::int64_t before = must_add_up && !events.truncates ? feed.rows_mirrored() : 0;
  feed.store.replay(events.table, events.truncates);
  probe("capture.replayed", events.table.rows);
  return !must_add_up || feed.rows_mirrored() == before + events.growth;
}

/// False if the table must be compared as well.
bool take_in(const Feed& feed, Backlog& backlog, SourceView& view) {
  const auto incomplete = [&](const std::string& notice) {
    if (!view.is_exact()) throw InexactView();  // The next attempt will give the notice.
    feed.progress.notice(notice);
    return false;
  };
  if (backlog.lost) {
    return incomplete(
        "the source no longer holds its position, so it catches up by comparing the table");
  }
  const bool adds_up = replay(feed, backlog.changes, view.spelling(feed.work.step));
  const auto& gap = backlog.changes.gap();
  return gap ? incomplete(*gap + ", so the table is compared as well") : adds_up;
}

}  // namespace

void follow_record(const Feed& feed, SourceView& view) {
  Work& work = feed.work;
  RecordState& state = work.state.capture.record;
  Backlog& backlog = view.backlog(work.step);
  const std::string origin = view.subscription().origin(work.step);
  // This may run again after a Misfit, so what it finds out goes into the state at once.
  bool complete = state.origin == origin && state.layout == backlog.layout && !work.edited();
  if (state.origin == origin && state.position != backlog.position) {
    complete &= take_in(feed, backlog, view);
  }
  complete &= !backlog.changes.gap();
  if (complete && backlog.may_lack_deletes)
    complete = feed.rows_at_source() == feed.rows_mirrored();
  state = {.subscriber = view.subscription().subscriber(),
           .origin = origin,
           .position = backlog.position,
           .layout = backlog.layout,
           .reconciled_at = complete ? state.reconciled_at : kMinusInfinity};

  const bool compares = feed.reconcile_is_due(state.reconciled_at);
  if (!view.is_exact() && (compares || !feed.store.unfilled().empty())) throw InexactView();
  feed.fill_new_columns();
  if (!compares) return;
  compare_whole(feed, std::nullopt);
  state.reconciled_at = micros(work.orders.now);
}

}  // namespace tidemark
