#include "model/rewind.h"

#include <fmt/format.h>

#include "model/dimension/key_map.h"
#include "model/journal.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

void drop_changes(Work& work, std::int64_t run) {
  State& state = work.state;
  const Journal journal(work.name(), state);
  const Scope keys = scope_of(
      work, fmt::format("(SELECT * FROM {} WHERE _run >= {})", journal.table(), run), state.key);
  if (keys.is_empty()) return;
  work.counts.deleted =
      work.db.execute(fmt::format("DELETE FROM {} WHERE _run >= {}", journal.table(), run));
  const Temp latest = work.temp(fmt::format("SELECT max(_seq) AS __seq FROM {} r GROUP BY {}",
                                            keys.of(journal.table()), sql::list(state.key)));
  work.db.execute(fmt::format("UPDATE {} j SET _until = NULL FROM {} l WHERE j._seq = l.__seq",
                              journal.table(), latest.name));
  state.rows = work.value(fmt::format("SELECT count(*) FROM {} r", journal.live())).integer();
  state.reset_followers();
  if (work.rows(fmt::format("SELECT 1 FROM {} LIMIT 1", journal.table())).empty()) {
    state.journal.base = state.head;
    state.journal.superseded = false;
    state.journal.unfilled.clear();
  }
}

/// The first values of new and returning columns were written into older changes.
void empty_filled_columns(Work& work, const State& before) {
  State& state = work.state;
  const Journal journal(work.name(), state);
  if (journal.empty()) return;
  const Names known = names_of(before.columns + before.journal.retired);
  for (const std::string& column : names_of(state.columns + state.journal.retired)) {
    const auto waiting = before.journal.unfilled.find(column);
    const bool was_waiting = waiting != before.journal.unfilled.end();
    if (contains(state.key, column) || (contains(known, column) && !was_waiting)) continue;
    const std::int64_t position = state.journal.unfilled[column] =
        was_waiting ? waiting->second : 0;
    if (work.db.execute(
            fmt::format("UPDATE {0} SET {1} = NULL WHERE _seq > {2} AND {1} IS NOT NULL",
                        journal.table(), sql::quote(column), position)) > 0)
      state.reset_followers();
  }
}

void rewind_capture(Work& work, std::int64_t run, const State& before) {
  State& state = work.state;
  drop_changes(work, run);
  empty_filled_columns(work, before);
  CaptureState& capture = state.capture;
  capture.identity = before.capture.identity;
  capture.progress = before.capture.progress;
  capture.started = before.capture.started;
  capture.compared_version = before.capture.compared_version;
  capture.watermark = before.capture.watermark;
  // A log that is still there would bring the mistake again, so the table is compared instead.
  if (work.counts.deleted > 0) capture.record = {.subscriber = capture.record.subscriber};
  state.positions = before.positions;
  state.run_at = before.run_at;
  if (state.definition != before.definition) work.start_over();
}

void rewind_dimension(Work& work, std::int64_t run, const DimensionState& before) {
  State& state = work.state;
  if (KeyMap(work, pick(state.columns, state.key)).rewind(run, before.last_key) ||
      state.dimension.due != before.due)
    work.start_over();
  if (before.imported.empty() && !state.dimension.imported.empty()) {
    work.db.execute("DROP TABLE " + private_table(work.name(), "imported"));
    state.dimension.imported.clear();
    work.start_over();
  }
}

}  // namespace

void rewind(Work& work, std::int64_t run, const State& before) {
  State& state = work.state;
  if (state.storage == Storage::Captured) rewind_capture(work, run, before);
  if (state.storage == Storage::Dimension) rewind_dimension(work, run, before.dimension);
  // A calendar lets go of the days that facts asked for, and a rollup of what it has published.
  if (state.storage == Storage::Calendar || state.published_before != before.published_before) {
    state.published_before = before.published_before;
    work.start_over();
  }
}

}  // namespace tidemark
