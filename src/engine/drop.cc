#include <fmt/format.h>

#include "engine/aftercare.h"
#include "engine/amendments.h"
#include "engine/ledger.h"
#include "engine/ownership.h"
#include "engine/transaction.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

/// A new step of the dropped one's name counts its changes afresh, so old positions would mislead.
void unfollow(Warehouse& db, const Ledger& ledger, const std::string& follower,
              const Step& dropped) {
  const State* held = ledger.standings.find(follower);
  if (held == nullptr) return;
  State state = *held;
  const auto is_of_dropped = [&](const auto& position) {
    return same_name(split(position.first, '(').front(), dropped.name.text);
  };
  if (std::erase_if(state.positions, is_of_dropped) == 0) return;
  db.execute(fmt::format("UPDATE _tidemark.tasks SET state = {} WHERE name = {}",
                         sql::literal(state.to_json()), sql::literal(follower)));
}

}  // namespace

std::optional<Outcomes> drop(const Project& project, const std::string& name,
                             const Consent& consent, Progress& progress) {
  for (const Step& step : project.steps) {
    if (!same_name(step.name.text, name)) continue;
    throw step.name.error(name + " is still in the project", "Remove its entry first.");
  }
  require_warehouse(project);
  const auto db = open_warehouse(project, Access::Write, progress);
  const Ledger ledger(*db, project);
  const std::vector<Step> left_over = ledger.left_over();
  Names names;
  for (const Step& each : left_over) names.push_back(each.name.text);
  const Step& step = left_over[Word{.text = name}.among(names, "left-over step")];
  const State* state = ledger.standings.find(step.name.text);
  const Report losses{
      .columns = {"name", "rows"},
      .rows = {{Cell::of(step.name.text), Cell::of(state == nullptr ? 0 : state->rows)}}};
  if (!consent(losses, state != nullptr && state->holds_history()
                           ? "Drop it, with its history and any list of forgotten keys?"
                           : "Drop it?"))
    return std::nullopt;

  Transaction transaction(*db);
  // A step that never loaded has only rejects; a table of its name is somebody else's.
  Work work(*db, project, step, ledger.standings, {},
            state == nullptr ? State{.storage = Storage::Export} : *state);
  discard(work);
  const std::string of_step = "WHERE name = " + sql::literal(step.name.text);
  db->execute("DELETE FROM _tidemark.tasks " + of_step);
  db->execute("UPDATE _tidemark.steps SET state = NULL " + of_step);
  for (const std::string& other : ledger.standings.names()) unfollow(*db, ledger, other, step);
  if (state != nullptr) request_compaction(*db, project);
  transaction.commit();
  if (state != nullptr && !state->capture.record.origin.empty()) {
    progress.notice("Run `tidemark setup --apply`, so that its source stops recording for it.");
  }
  finish_up(*db, project, ledger.standings, progress);
  return Outcomes{};
}

}  // namespace tidemark
