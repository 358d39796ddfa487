#include "engine/jobs.h"

#include <fmt/format.h>

#include <ranges>

#include "engine/ledger.h"
#include "engine/transaction.h"
#include "project/automation.h"
#include "sql/sql.h"

namespace tidemark {

JobBook::JobBook(Warehouse& db)
    : db_(db), exists_(contains(db.tables(std::string(kPrivateSchema)), "jobs")) {
  if (!exists_) return;
  for (const Row& row : to_rows(*db.query("SELECT name, paused, memo FROM _tidemark.jobs"), Zone{}))
    entries_[row[0].text] = {.paused = row[1].truth(), .memo = row[2].text};
}

JobEntry JobBook::entry(const std::string& job) const {
  const auto found = entries_.find(fold_case(job));
  return found == entries_.end() ? JobEntry{} : found->second;
}

void JobBook::update(const std::string& job, const std::string& assignment) {
  if (!std::exchange(exists_, true))
    db_.execute("CREATE TABLE _tidemark.jobs (name VARCHAR, paused BOOLEAN, memo VARCHAR)");
  const std::string name = sql::literal(fold_case(job));
  if (entries_.try_emplace(fold_case(job)).second)
    db_.execute(fmt::format("INSERT INTO _tidemark.jobs VALUES ({}, FALSE, '')", name));
  db_.execute(fmt::format("UPDATE _tidemark.jobs SET {} WHERE name = {}", assignment, name));
}

void JobBook::set_paused(const std::string& job, bool paused) {
  update(job, fmt::format("paused = {}", paused));
  entries_[fold_case(job)].paused = paused;
}

void JobBook::set_memo(const std::string& job, const std::string& memo) {
  update(job, "memo = " + sql::literal(memo));
  entries_[fold_case(job)].memo = memo;
}

Names steps_meant_by(const Project& project, const std::string& name) {
  if (const Job* job = project.automation->job(name)) return job->steps;
  Names known;
  for (const Step& step : project.steps) known.push_back(step.name.text);
  for (const Job& job : project.automation->jobs) known.push_back(job.name);
  return {known[Word{.text = name}.among(known, "name")]};
}

Names without_paused_jobs(const Project& project, Names names, Warehouse& db, Progress& progress) {
  std::erase_if(names, [&](const std::string& name) {
    const bool paused = project.automation->job(name) != nullptr && JobBook(db).entry(name).paused;
    if (paused) progress.step_ended(name + " is paused", false);
    return paused;
  });
  return names;
}

void remember(const Project& project, const std::map<std::string, std::string>& memos,
              Progress& progress) {
  const auto db = open_warehouse(project, Access::Write, progress);
  Ledger ledger(*db, project);
  Transaction transaction(*db);
  ledger.prepare();
  JobBook book(*db);
  for (const auto& [job, memo] : memos) book.set_memo(job, memo);
  transaction.commit();
}

Report coming_runs(const Project& project, Instant after, std::int64_t count) {
  std::multimap<Instant, Row> runs;
  for (const Job& job : project.automation->jobs) {
    std::optional<Instant> due = after;
    for (std::int64_t n = 0; n < count; ++n) {
      due = job.next_after(*due);
      if (!due) break;
      runs.emplace(*due, Row{Cell::of(job.name),
                             {.form = Cell::Form::Time, .text = format_time(*due, job.zone)}});
    }
  }
  return {.columns = {"job", "at"}, .rows = runs | std::views::values | std::ranges::to<Rows>()};
}

}  // namespace tidemark
