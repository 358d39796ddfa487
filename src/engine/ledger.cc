#include "engine/ledger.h"

#include <fmt/format.h>

#include "engine/format.h"
#include "model/rejects.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

std::string error_of(const Outcome& outcome) {
  return outcome.error ? sql::literal(outcome.error->what()) : "NULL";
}

/// Where a step stands, for people.
std::string position_of(const Step& step, const State& state, const Zone& zone) {
  const WatermarkState& watermark = state.capture.watermark;
  if (watermark.floor != kMinusInfinity) {
    if (watermark.stamp.starts_with("number")) return fmt::format("watermark {}", watermark.floor);
    return "watermark " + (watermark.stamp.starts_with("wall")
                               ? format_time(wall_time_at(watermark.floor), ' ')
                               : format_time(instant_at(watermark.floor), zone, ' '));
  }
  if (state.published_before != kMinusInfinity && state.published_before != kInfinity) {
    return "published before " + format_time(instant_at(state.published_before), zone, ' ');
  }
  if (state.has_journal()) return fmt::format("change {}", state.head - state.journal.base);
  return step.inputs.empty() ? "complete"
                             : "as of " + format_time(instant_at(state.run_at), zone, ' ');
}

}  // namespace

const Standings::Task* Standings::task(const std::string& step) const {
  const auto found = tasks_.find(fold_case(step));
  return found == tasks_.end() ? nullptr : &found->second;
}

const State* Standings::find(const std::string& step) const {
  const Task* found = task(step);
  return found != nullptr && found->state ? &*found->state : nullptr;
}

Ledger::Ledger(Warehouse& db, const Project& project)
    : db_(db), project_(project), prepared_(is_set_up(db)) {
  if (!prepared_) return;
  for (const Row& row : to_rows(
           *db.query("SELECT name, paused, status <> 'ok', state FROM _tidemark.tasks"), Zone{})) {
    standings[row[0].text] = {
        .name = row[0].text,
        .paused = row[1].truth(),
        .failed = row[2].truth(),
        .state = row[3].null() ? std::nullopt : std::optional(State::from_json(row[3].text))};
  }
  const Row last = to_rows(
      *db.query(fmt::format("SELECT max(run), {}, bool_or(status = 'running') FROM _tidemark.runs",
                            db.dialect().micros("max(run_at)"))),
      Zone{})[0];
  last_run_ = last[0].integer();
  last_run_at_ = instant_at(last[1].integer(micros(kBeginning)));
  unfinished_run_ = last[2].truth();
}

void Ledger::prepare() {
  if (!std::exchange(prepared_, true)) set_up(db_);
}

Instant Ledger::run_time(std::optional<Instant> wanted) const {
  const Instant clock = std::max(clock_now(), last_run_at_);
  if (!wanted) return clock;
  const std::string given = "--now " + format_time(*wanted, project_.zone);
  if (*wanted > clock)
    throw Error(Fault::Usage, given + " is in the future", "Give an earlier time, or none.");
  if (*wanted < last_run_at_) {
    throw Error(Fault::Usage,
                fmt::format("{} is before the last run, at {}", given,
                            format_time(last_run_at_, project_.zone)),
                "Give a later time, or none.");
  }
  return *wanted;
}

void Ledger::begin_run(const std::string& command, Instant now) {
  if (unfinished_run_) {
    db_.execute("UPDATE _tidemark.runs SET status = 'interrupted' WHERE status = 'running'");
  }
  last_run_at_ = now;
  db_.execute(fmt::format(
      "INSERT INTO _tidemark.runs (run, command, run_at, started_at, status) VALUES ({}, {}, {}, "
      "{}, 'running')",
      ++last_run_, sql::literal(command), sql::literal(now), sql::literal(clock_now())));
}

void Ledger::update_task(const Step& step, const std::string& assignments) {
  const std::string name = sql::literal(step.name.text);
  const Standings::Task* task = standings.task(step.name.text);
  const std::string update = fmt::format(
      "UPDATE _tidemark.tasks SET name = {}, kind = '{}', {} WHERE name IN ({}, {})", name,
      step.kind, assignments, name, task == nullptr ? name : sql::literal(task->name));
  if (db_.execute(update) > 0) return;
  db_.execute(fmt::format(
      "INSERT INTO _tidemark.tasks (name, paused, status) VALUES ({}, FALSE, 'new')", name));
  db_.execute(update);
}

void Ledger::record(const Outcome& outcome, const State* state) {
  const Step& step = *outcome.step;
  const std::string name = sql::literal(step.name.text);
  const std::string stored = state == nullptr ? "NULL" : sql::literal(state->to_json());
  const std::string_view status = name_of(outcome.status);
  if (outcome.status != Status::Paused) {
    std::string assignments =
        fmt::format("status = '{}', last_run = {}, run_at = {}, error = {}, rejects = {}", status,
                    last_run_, sql::literal(last_run_at_), error_of(outcome), outcome.rejected);
    if (state != nullptr) {
      assignments +=
          fmt::format(R"(, position = {}, "rows" = {}, state = {})",
                      sql::literal(position_of(step, *state, project_.zone)), state->rows, stored);
    }
    update_task(step, assignments);
  }
  const Standings::Task* task = standings.task(step.name.text);
  if (state != nullptr && task != nullptr && task->failed) {
    db_.execute(fmt::format("DELETE FROM {} WHERE name = {} AND failed", kRejectsTable, name));
  }

  // A step that commits more than once in a run keeps one row, with the last state that it had.
  const Counts& counts = outcome.counts;
  if (!contains(logged_, step.name.text) ||
      db_.execute(fmt::format(
          "UPDATE _tidemark.steps SET status = '{}', added = {}, changed = {}, deleted = {}, "
          "rejected = {}, "
          "seconds = {:.3f}, error = {}, state = coalesce({}, state) WHERE run = {} AND name = {}",
          status, counts.added, counts.changed, counts.deleted, outcome.rejected, outcome.seconds,
          error_of(outcome), stored, last_run_, name)) == 0) {
    db_.execute(fmt::format(
        "INSERT INTO _tidemark.steps VALUES ({}, {}, '{}', '{}', {}, {}, {}, {}, {:.3f}, {}, {})",
        last_run_, name, step.kind, status, counts.added, counts.changed, counts.deleted,
        outcome.rejected, outcome.seconds, error_of(outcome), stored));
    logged_.push_back(step.name.text);
  }
}

void Ledger::end_run(const Outcomes& outcomes, bool interrupted) {
  Counts total;
  Names failures;
  for (const Outcome& outcome : outcomes) {
    total += outcome.counts;
    if (outcome.status == Status::Failed) failures.push_back(outcome.summary());
  }
  const char* status = failures.empty() ? "ok" : "failed";
  db_.execute(fmt::format(
      "UPDATE _tidemark.runs SET finished_at = {}, status = '{}', added = {}, changed = {}, "
      "deleted = {}, "
      "error = {} WHERE run = {}",
      sql::literal(clock_now()), interrupted ? "interrupted" : status, total.added, total.changed,
      total.deleted, failures.empty() ? "NULL" : sql::literal(join(failures, "\n")), last_run_));
}

void Ledger::set_paused(const Step& step, bool paused) {
  update_task(step, fmt::format("paused = {}", paused));
}

}  // namespace tidemark
