#include <fmt/format.h>

#include "engine/aftercare.h"
#include "engine/amendments.h"
#include "engine/ledger.h"
#include "engine/transaction.h"
#include "model/journal.h"
#include "model/rejects.h"
#include "model/target.h"
#include "sql/sql.h"

namespace tidemark {

std::optional<Outcomes> drop(const Project& project, const std::string& name,
                             const Consent& consent, Progress& progress) {
  for (const Step& step : project.steps) {
    if (!same_name(step.name.text, name)) continue;
    throw step.name.error(name + " is still in the project", "Remove its entry first.");
  }
  require_warehouse(project);
  const auto db = open_warehouse(project, Access::Write, progress);
  const Ledger ledger(*db, project);
  const Names left_over = ledger.left_over();
  const Step step{
      .name = {.text = left_over[Word{.text = name}.among(left_over, "left-over step")]}};
  const State* state = ledger.standings.find(step.name.text);
  const bool is_captured = state != nullptr && state->storage == Storage::Captured;
  const Report losses{
      .columns = {"name", "rows"},
      .rows = {{Cell::of(step.name.text), Cell::of(state == nullptr ? 0 : state->rows)}}};
  if (!consent(losses, is_captured ? "Drop it, with its history and its list of forgotten keys?"
                                   : "Drop it?"))
    return std::nullopt;

  Transaction transaction(*db);
  if (state != nullptr) {
    Work work(*db, project, step, ledger.standings, {}, *state);
    if (state->has_journal()) drop_journal(work);
    if (!state->has_journal() && state->storage != Storage::Export) drop_target(work);
    for (const char* purpose :
         {"keys", "files", "loads", "owners", "hidden", "forgotten", "imported"}) {
      db->execute("DROP TABLE IF EXISTS " + private_table(step.name.text, purpose));
    }
  }
  const std::string of_step = "WHERE name = " + sql::literal(step.name.text);
  db->execute(fmt::format("DELETE FROM {} {}", kRejectsTable, of_step));
  db->execute("DELETE FROM _tidemark.tasks " + of_step);
  db->execute("UPDATE _tidemark.steps SET state = NULL " + of_step);
  if (state != nullptr) request_compaction(*db, project);
  transaction.commit();
  if (state != nullptr && !state->capture.record.origin.empty()) {
    progress.notice("Run `tidemark setup --apply`, so that its source stops recording for it.");
  }
  finish_up(*db, project, ledger.standings, progress);
  return Outcomes{};
}

}  // namespace tidemark
