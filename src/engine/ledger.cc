#include "engine/ledger.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "engine/format.h"
#include "model/rejects.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

/// The columns of `runs` from `finished_at` on.
constexpr std::string_view kRunning = "NULL, 'running', NULL, NULL, NULL, NULL";

/// Whether a source will be told to drop changes, because the new state says that they are stored.
bool lets_source_forget(const State* before, const State* after) {
  if (before == nullptr || after == nullptr) return after != nullptr;
  return after->capture.record.position != before->capture.record.position ||
         after->capture.pushes != before->capture.pushes;
}

/// What an undo needs of a state. The rest moves in every run, and an earlier value of it only
/// makes a feed read more.
std::string essence(const Step& step, State state) {
  const auto* table = step.as<SqlTableSpec>();
  const ChangeRules* rules = table == nullptr ? step.feed_rules() : &table->rules;
  if (rules == nullptr || !rules->dated_at_previous_run) state.run_at = 0;
  CaptureState& capture = state.capture;
  capture.progress = 0;
  capture.compared_version = capture.watermark.version = capture.record.position = "";
  return state.to_json();
}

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

bool Standings::is_paused(const std::string& step) const {
  const Task* found = task(step);
  return found != nullptr && found->paused;
}

Names Standings::names() const {
  return tasks_ | std::views::values | std::views::transform(&Task::name) |
         std::ranges::to<Names>();
}

Ledger::Ledger(Warehouse& db, const Project& project) : db_(db), project_(project) {
  Rows rows;
  try {
    rows = to_rows(
        *db.query(fmt::format(
            R"(SELECT name, paused, status <> 'ok', state, version, last_number, last_time, unfinished, kind
           FROM (SELECT max(version) AS version FROM _tidemark.format) f
           CROSS JOIN (SELECT max(run) AS last_number, {} AS last_time,
                              bool_or(status = 'running') AS unfinished FROM _tidemark.runs) r
           LEFT JOIN _tidemark.tasks ON TRUE)",
            db.dialect().micros(
                fmt::format("max(CASE WHEN status <> '{}' THEN run_at END)", kUndone)))),
        Zone{});
  } catch (const InvalidSql&) {
    if (is_set_up(db)) throw;
    return;
  }
  prepared_ = true;
  const Row& first = rows.at(0);
  require_known_format(first[4].integer());
  last_run_ = first[5].integer();
  last_run_at_ = instant_at(first[6].integer(micros(kBeginning)));
  unfinished_run_ = first[7].truth();
  for (const Row& row : rows) {
    if (row[0].null()) continue;
    standings[row[0].text] = {
        .name = row[0].text,
        .kind = row[8].text,
        .paused = row[1].truth(),
        .failed = row[2].truth(),
        .state = row[3].null() ? std::nullopt : std::optional(State::from_json(row[3].text))};
  }
}

Standings standings_of(const Project& project, Progress& progress) {
  if (!warehouse_exists(project)) return {};
  return Ledger(*open_warehouse(project, Access::Read, progress), project).standings;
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
  run_ = {.opening = fmt::format("{}, {}, {}, {}", ++last_run_, sql::literal(command),
                                 sql::literal(now), sql::literal(clock_now()))};
  run_.is_frugal = db_.prefers_to_stay_idle();
  if (!run_.is_frugal) store_run(kRunning);
}

void Ledger::store_run(std::string_view closing) {
  if (std::exchange(run_.is_stored, true))
    db_.execute_uncounted(fmt::format("DELETE FROM _tidemark.runs WHERE run = {}", last_run_));
  db_.execute(fmt::format("INSERT INTO _tidemark.runs VALUES ({}, {})", run_.opening, closing));
}

/// A step that has got nowhere in this run keeps the state that it had.
std::string Ledger::task_row(const Outcome& outcome, const State* state) const {
  const Step& step = *outcome.step;
  const Standings::Task* task = standings.task(step.name.text);
  if (state == nullptr) state = standings.find(step.name.text);
  const bool has_state = state != nullptr;
  return fmt::format("({}, '{}', {}, '{}', {}, {}, {}, {}, {}, {}, {})",
                     sql::literal(step.name.text), step.kind, task != nullptr && task->paused,
                     name_of(outcome.status), last_run_, sql::literal(last_run_at_),
                     has_state ? sql::literal(position_of(step, *state, project_.zone)) : "NULL",
                     has_state ? std::to_string(state->rows) : "NULL", outcome.rejected,
                     error_of(outcome), has_state ? sql::literal(state->to_json()) : "NULL");
}

void Ledger::record(Warehouse& db, const Outcome& outcome, const State* state) {
  const std::scoped_lock lock(recording_);
  const std::string& name = outcome.step->name.text;
  const Standings::Task* task = standings.task(name);
  const bool had_failed = task != nullptr && task->failed;
  if (state != nullptr && had_failed) {
    db.execute(fmt::format("DELETE FROM {} WHERE name = {} AND failed", kRejectsTable,
                           sql::literal(name)));
  }

  // A step that commits more than once in a run keeps one row, with the last state that it had.
  Entry& entry = run_.entries[name];
  // One that is as it was logged before is left out, so that idle runs take little room.
  const State* before = standings.find(name);
  const bool is_as_before = state != nullptr && before != nullptr && !has_undone_ &&
                            essence(*outcome.step, *state) == essence(*outcome.step, *before);
  if (state != nullptr && !is_as_before) entry.state = sql::literal(state->to_json());
  const Counts& counts = outcome.counts;
  entry.step_row = fmt::format("({}, {}, '{}', '{}', {}, {}, {}, {}, {:.3f}, {}, {})", last_run_,
                               sql::literal(name), outcome.step->kind, name_of(outcome.status),
                               counts.added, counts.changed, counts.deleted, outcome.rejected,
                               outcome.seconds, error_of(outcome), entry.state);
  entry.task_row = outcome.status == Status::Paused ? "" : task_row(outcome, state);
  if (task != nullptr && !std::ranges::contains(entry.task_names, task->name))
    entry.task_names.push_back(task->name);

  // To lose the record of a step that did nothing costs only the time to find that out again.
  const bool did_nothing =
      counts.total() == 0 && !outcome.error && !lets_source_forget(before, state);
  if (did_nothing && (db.prefers_to_stay_idle() || (is_as_before && !had_failed))) return;
  if (!run_.is_stored) store_run(kRunning);
  // Elsewhere another connection may be about to write one of the entries that wait.
  store_entries(db, run_.is_frugal ? std::nullopt : std::optional(name));
}

void Ledger::store_entries(Warehouse& db, const std::optional<std::string>& only) {
  Names old_tasks;
  Names old_steps;
  Names tasks;
  Names steps;
  for (auto& [name, entry] : run_.entries) {
    if (entry.step_row.empty() || (only && name != *only)) continue;
    steps.push_back(std::exchange(entry.step_row, {}));
    if (std::exchange(entry.is_stored, true)) old_steps.push_back(sql::literal(name));
    if (entry.task_row.empty()) continue;
    tasks.push_back(entry.task_row);
    for (const std::string& spelling : entry.task_names + Names{name})
      old_tasks.push_back(sql::literal(spelling));
  }
  const auto execute = [&](const Names& items,
                           fmt::format_string<std::string, std::int64_t&> statement) {
    if (!items.empty()) db.execute_uncounted(fmt::format(statement, join(items), last_run_));
  };
  execute(old_tasks, "DELETE FROM _tidemark.tasks WHERE name IN ({0})");
  execute(tasks, "INSERT INTO _tidemark.tasks VALUES {0}");
  execute(old_steps, "DELETE FROM _tidemark.steps WHERE name IN ({0}) AND run = {1}");
  execute(steps, "INSERT INTO _tidemark.steps VALUES {0}");
}

void Ledger::end_run(const Outcomes& outcomes, bool interrupted) {
  Counts total;
  Names failures;
  for (const Outcome& outcome : outcomes) {
    total += outcome.counts;
    if (outcome.status == Status::Failed) failures.push_back(outcome.summary());
  }
  prune();
  const char* status = failures.empty() ? "ok" : "failed";
  store_entries(db_, std::nullopt);
  store_run(fmt::format("{}, '{}', {}, {}, {}, {}", sql::literal(clock_now()),
                        interrupted ? "interrupted" : status, total.added, total.changed,
                        total.deleted,
                        failures.empty() ? "NULL" : sql::literal(join(failures, "\n"))));
}

std::vector<Step> Ledger::left_over() const {
  Names names = standings.names();
  for (const Step& step : project_.steps) names = without(std::move(names), {step.name.text});
  std::vector<Step> steps;
  for (const std::string& name : names)
    steps.push_back({.name = {.text = name}, .kind = standings.task(name)->kind});
  return steps;
}

void Ledger::mark_undone(std::int64_t first_run) {
  has_undone_ = true;
  db_.execute(
      fmt::format("UPDATE _tidemark.runs SET status = '{}' WHERE run >= {}", kUndone, first_run));
  db_.execute(fmt::format("UPDATE _tidemark.steps SET state = NULL WHERE run >= {}", first_run));
}

/// Of older runs, only each step's last state stays, for an undo of the oldest run that is kept.
void Ledger::prune() {
  constexpr std::int64_t kRunsKept = 10'000;
  constexpr std::int64_t kRunsBetween = 100;
  if (last_run_ <= kRunsKept || last_run_ % kRunsBetween != 0) return;
  const std::int64_t last_to_go = last_run_ - kRunsKept;
  db_.execute(fmt::format("DELETE FROM _tidemark.runs WHERE run <= {}", last_to_go));
  db_.execute(
      fmt::format("DELETE FROM _tidemark.steps WHERE run <= {0} AND (name, run) NOT IN ("
                  "SELECT name, max(run) FROM _tidemark.steps WHERE run <= {0} AND state IS NOT "
                  "NULL GROUP BY name)",
                  last_to_go));
}

void Ledger::set_paused(const Step& step, bool paused) {
  const std::string name = sql::literal(step.name.text);
  const Standings::Task* task = standings.task(step.name.text);
  db_.execute(
      task != nullptr
          ? fmt::format(
                "UPDATE _tidemark.tasks SET name = {}, kind = '{}', paused = {} WHERE name = {}",
                name, step.kind, paused, sql::literal(task->name))
          : fmt::format("INSERT INTO _tidemark.tasks (name, kind, paused, status) VALUES ({}, "
                        "'{}', {}, 'new')",
                        name, step.kind, paused));
}

}  // namespace tidemark
