#include "engine/survey.h"

#include <fmt/format.h>

#include "capture/files/inventory.h"
#include "engine/ledger.h"
#include "engine/setup.h"
#include "project/automation.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

Report report_of(RowStream& rows, const Zone& zone) {
  return {.columns = names_of(rows.columns()), .rows = to_rows(rows, zone)};
}

Report report_of(const Project& project, const std::string& select, Progress& progress) {
  Report report;
  query(
      project, select, [&](RowStream& rows) { report = report_of(rows, project.zone); }, progress);
  return report;
}

Inventory::Entries files_of(Warehouse& db, const Ledger& ledger, const std::string& feed) {
  return ledger.standings.find(feed) == nullptr ? Inventory::Entries{} : Inventory::read(db, feed);
}

std::string print_of(const Inventory::Entries& loaded) {
  std::string listing;
  for (const auto& [name, entry] : loaded) listing += name + entry.content;
  return fingerprint(listing);
}

}  // namespace

Instant WarehouseSurvey::last_load(const std::string& step) const {
  const auto found = loaded_at.find(step);
  return found == loaded_at.end() ? kBeginning : found->second;
}

JobEntry WarehouseSurvey::job(const std::string& name) const {
  const auto found = jobs.find(fold_case(name));
  return found == jobs.end() ? JobEntry{} : found->second;
}

WarehouseSurvey survey(const Project& project, bool asks_sources, Progress& progress) {
  WarehouseSurvey found{.steps =
                            (asks_sources ? status_with_retention : status)(project, progress)};
  if (!warehouse_exists(project)) return found;
  const auto db = open_warehouse(project, Access::Read, progress);
  const Ledger ledger(*db, project);
  if (!ledger.is_prepared()) return found;
  for (const Step& step : project.steps) {
    const Standings::Task* task = ledger.standings.task(step.name.text);
    if (task != nullptr && task->paused) found.paused.insert(step.name.text);
    const State* state = ledger.standings.find(step.name.text);
    if (state == nullptr) continue;
    found.loaded_at[step.name.text] = instant_at(state->run_at);
    if (state->storage <= Storage::Dimension && !state->is_bag())
      found.keys[step.name.text] = state->key;
  }
  const Dialect& dialect = db->dialect();
  found.runs = report_of(
      *db->query(fmt::format(
          "SELECT run, command, started_at, status, added, changed, deleted, error, ({} - {}) / "
          "1e6 AS seconds FROM tidemark.runs ORDER BY run DESC LIMIT {}",
          dialect.micros("finished_at"), dialect.micros("started_at"), kRecentRuns)),
      project.zone);
  found.jobs = JobBook(*db).entries();
  for (const Job& job : project.automation->jobs) {
    if (job.wait) found.files[job.wait->feed] = print_of(files_of(*db, ledger, job.wait->feed));
  }
  return found;
}

Report runs_of(const Project& project, const std::string& name, Progress& progress) {
  return report_of(
      project,
      fmt::format("SELECT s.run, r.command, r.started_at, s.status, s.added, s.changed, s.deleted, "
                  "s.error, s.seconds FROM tidemark.steps s JOIN tidemark.runs r ON r.run = s.run "
                  "WHERE s.name = {} ORDER BY s.run DESC LIMIT {}",
                  sql::literal(name), kRecentRuns),
      progress);
}

Report rejects_of(const Project& project, const std::string& name, std::int64_t most,
                  Progress& progress) {
  return report_of(project, fmt::format("{} LIMIT {}", rejects_query(project, name), most),
                   progress);
}

Sighting look_for_files(const Project& project, const std::string& job, const std::string& feed,
                        const std::string& seen_unsettled, Progress& progress) {
  Inventory::Entries loaded;
  if (warehouse_exists(project)) {
    const auto db = open_warehouse(project, Access::Read, progress);
    if (JobBook(*db).entry(job).paused) return {.paused = true};
    loaded = files_of(*db, Ledger(*db, project), feed);
  }
  const FileNews news =
      file_news(std::get<FileFeedSpec>(project.step(feed).spec), loaded, seen_unsettled);
  return {.has_news = news.has_new_content,
          .loaded = print_of(loaded),
          .unsettled = news.unsettled,
          .settles_in = news.settles_in};
}

}  // namespace tidemark
