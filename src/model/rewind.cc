#include "model/rewind.h"

#include <fmt/format.h>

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

/// Their first values were written into older changes.
void empty_new_columns(Work& work, const State& before) {
  State& state = work.state;
  const Journal journal(work.name(), state);
  const Names added = without(names_of(state.columns),
                              names_of(before.columns + before.journal.retired) + state.key);
  if (added.empty() || journal.empty()) return;
  work.db.execute(fmt::format("UPDATE {} SET {}", journal.table(), sql::list(added, "{0} = NULL")));
  for (const std::string& column : added) state.journal.unfilled[column] = 0;
  state.reset_followers();
}

void restore_position(CaptureState& capture, const CaptureState& before) {
  capture.identity = before.identity;
  capture.progress = before.progress;
  capture.compared_version = before.compared_version;
  capture.watermark = before.watermark;
  // A log that is still there would bring the mistake again, so the table is compared instead.
  capture.record = {.subscriber = capture.record.subscriber};
}

}  // namespace

void rewind(Work& work, std::int64_t run, const State& before) {
  State& state = work.state;
  if (state.storage == Storage::Captured) {
    drop_changes(work, run);
    empty_new_columns(work, before);
    restore_position(state.capture, before.capture);
    state.run_at = before.run_at;
    if (state.definition != before.definition) work.start_over();
  } else if (state.published_before != before.published_before ||
             state.dimension.due != before.dimension.due) {
    state.published_before = before.published_before;
    work.start_over();
  }
  if (state.dimension.imported != before.dimension.imported) {
    work.db.execute("DROP TABLE " + private_table(work.name(), "imported"));
    state.dimension.imported.clear();
    work.start_over();
  }
}

}  // namespace tidemark
