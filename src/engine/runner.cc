#include "engine/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <ranges>

#include "base/interrupt.h"
#include "capture/files/file_feed.h"
#include "capture/files/push_feed.h"
#include "capture/import.h"
#include "capture/recorded/follow.h"
#include "engine/aftercare.h"
#include "engine/agenda.h"
#include "engine/transaction.h"
#include "exports/export.h"
#include "model/rejects.h"
#include "model/steps.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

/// Marks the step as failed by the exception that is being handled. Ctrl-C is passed on.
void fail(Outcome& outcome) {
  outcome.status = Status::Failed;
  throw_if_interrupted();
  try {
    throw;
  } catch (const TooManyRejects& error) {
    outcome.rejected = error.count;
    outcome.error = Error(error.fault(), error.what());
  } catch (const Error& error) {
    outcome.error = error;
  } catch (const std::exception& error) {
    outcome.error = Error(Fault::Warehouse, error.what());
  }
}

/// Steps share the warehouse's memory, so with little of it they go one by one.
std::size_t most_lanes(const Project& project) {
  constexpr std::int64_t kBytesEach = 1'000'000'000;
  const std::int64_t afforded = project.memory_bytes.value_or(kInfinity) / kBytesEach;
  return std::min(project.parallel, static_cast<std::size_t>(afforded));
}

}  // namespace

Runner::Runner(Warehouse& db, Ledger& ledger, const Project& project, Schedule schedule,
               Progress& progress)
    : db_(db),
      ledger_(ledger),
      project_(project),
      schedule_(std::move(schedule)),
      progress_(progress) {
  schedule_.orders.run = ledger.next_run();
  for (const auto& [name, source] : project.sources)
    visits_.try_emplace(name, project, source, schedule_, ledger.standings, visitors_);
}

Outcome& Runner::outcome_of(const Step& step) {
  const auto found = std::ranges::find(outcomes_, &step, &Outcome::step);
  if (found != outcomes_.end()) return *found;
  const State* state = ledger_.standings.find(step.name.text);
  return outcomes_.emplace_back(
      Outcome{.step = &step, .rejected = state == nullptr ? 0 : state->rejects});
}

bool Runner::may_run(Outcome& outcome) {
  const Standings::Task* task = ledger_.standings.task(outcome.step->name.text);
  if (task != nullptr && task->paused) outcome.status = Status::Paused;
  for (const std::string& input : outcome.step->inputs) {
    const auto before = std::ranges::find(outcomes_, &project_.step(input), &Outcome::step);
    const bool set_back = before != outcomes_.end() && before->error;
    if (outcome.status == Status::Ok && (set_back || ledger_.standings.find(input) == nullptr)) {
      outcome.status = Status::Skipped;
      outcome.error =
          Error(Fault::Data, fmt::format("it needs {}, which {}", input,
                                         set_back ? "did not load" : "has never been loaded"));
    }
  }
  return outcome.status == Status::Ok;
}

SourceVisit* Runner::visit_of(const Step& step) {
  const auto* feed = step.as<FeedSpec>();
  return feed == nullptr ? nullptr : &visits_.at(feed->source.text);
}

void Runner::run_step(Work& work, const std::function<void()>& commit) {
  const States* real = schedule_.shapes_only;
  std::visit(
      [&]<typename Spec>(const Spec& spec) {
        if constexpr (std::is_same_v<Spec, FeedSpec>) {
          SourceView& view = visit_of(work.step)->view();
          if (real != nullptr) return capture_shape(work, view, real->find(work.name()));
          capture(work, view, schedule_.capture, progress_, commit);
        } else if constexpr (std::is_same_v<Spec, FileFeedSpec>) {
          const auto shape = spec.pushed ? capture_push_shape : capture_file_shape;
          if (real != nullptr) return shape(work, spec, real->find(work.name()));
          if (spec.pushed) return capture_pushes(work, spec, progress_, commit);
          capture_files(work, spec, progress_);
        } else {
          if constexpr (std::is_same_v<Spec, DimensionSpec>) {
            if (schedule_.reads_sources) import_history(work, spec, real, progress_);
          }
          update(work, spec);
        }
      },
      work.step.spec);
}

void Runner::take_turn(Warehouse& db, const Turn& turn, Outcome& outcome, const Keeper& keep) {
  throw_if_interrupted();
  const std::string& name = turn.step->name.text;
  progress_.step_began(name);
  Orders orders = schedule_.orders;
  orders.thorough = turn.thorough;
  orders.list_differences &= !turn.quiet;
  const State* held = ledger_.standings.find(name);
  Work work(db, project_, *turn.step, ledger_.standings, orders, held == nullptr ? State{} : *held);

  auto since = std::chrono::steady_clock::now();
  const auto save = [&](bool is_last) {
    work.conclude();
    Outcome so_far = outcome;
    if (!turn.quiet) so_far.counts += std::exchange(work.counts, {});
    so_far.differences.append_range(std::exchange(work.differences, {}));
    so_far.rejected = work.state.rejects;
    const auto now = std::chrono::steady_clock::now();
    so_far.seconds += std::chrono::duration<double>(now - std::exchange(since, now)).count();
    keep(so_far, work.state, is_last);
    ledger_.standings[name] = {.name = name, .state = work.state};
    outcome = std::move(so_far);
  };
  ownership_.claim(work, held);
  run_step(work, [&] { save(false); });
  save(true);
}

void Runner::record_setback(Warehouse& db, const Outcome& outcome, RowStream* rejects) {
  Transaction transaction(db);
  ledger_.record(db, outcome, nullptr);
  if (rejects != nullptr) {
    db.execute(fmt::format("DELETE FROM {} WHERE name = {} AND failed", kRejectsTable,
                           sql::literal(outcome.step->name.text)));
    db.ingest(std::string(kRejectsTable), "*", *rejects);
  }
  transaction.commit();
}

/// A feed tries again in a new view if the old one will not do, or its source drops out.
void Runner::commit_turn(Warehouse& db, const Turn& turn, Outcome& outcome) {
  SourceVisit* visit = visit_of(*turn.step);
  for (int outages = 0;; ownership_.forget()) {
    try {
      Transaction transaction(db);
      const auto keep = [&](const Outcome& so_far, const State& state, bool is_last) {
        ledger_.record(db, so_far, &state);
        transaction.commit();
        if (!is_last) transaction.begin();
      };
      return take_turn(db, turn, outcome, keep);
    } catch (const InexactView&) {
      visit->insist_on_exactness();
    } catch (const Error& error) {
      if (error.fault() != Fault::Outage || visit == nullptr ||
          !visit->outlast(error, ++outages, progress_))
        throw;
    }
  }
}

void Runner::perform_turn(Warehouse& db, const Turn& turn) {
  Outcome& outcome = outcome_of(*turn.step);
  std::shared_ptr<RowStream> rejects;
  if (may_run(outcome)) {
    try {
      commit_turn(db, turn, outcome);
    } catch (const TooManyRejects& error) {
      rejects = error.rows;
      fail(outcome);
    } catch (const std::exception&) {
      fail(outcome);
    }
  }
  if (SourceVisit* visit = visit_of(*turn.step)) visit->end_turn(turn);
  progress_.step_ended(outcome.summary(), outcome.status == Status::Ok);
  if (outcome.status != Status::Ok) record_setback(db, outcome, rejects.get());
}

void Runner::perform_turns() {
  // With all entries in place, a turn changes only its own, and the agenda keeps readers apart.
  for (const Turn& turn : schedule_.turns) {
    outcome_of(*turn.step);
    ledger_.standings.enter(turn.step->name.text);
  }
  Agenda agenda(project_, schedule_.turns);
  const auto work_through = [&](Warehouse& db) {
    try {
      while (const auto turn = agenda.take()) {
        perform_turn(db, schedule_.turns[*turn]);
        agenda.finish(*turn);
      }
    } catch (...) {
      agenda.abandon();
      visitors_.abandon();
      throw;
    }
  };
  std::vector<std::future<void>> other_lanes;
  while (other_lanes.size() + 1 < std::min(agenda.width(), most_lanes(project_))) {
    other_lanes.push_back(std::async(std::launch::async, [&] {
      const auto db = db_.sibling();
      if (!db) return;
      probe("run.second_lane");
      work_through(*db);
    }));
  }
  work_through(db_);
  for (auto& lane : other_lanes) lane.get();
}

/// Unlike a turn, it leaves the step's positions where they are.
void Runner::amend(const Step& step, const std::function<void(Work&)>& edit) {
  const std::string& name = step.name.text;
  Work work(db_, project_, step, ledger_.standings, schedule_.orders,
            *ledger_.standings.find(name));
  edit(work);
  work.drop_temps();
  Outcome& outcome = outcome_of(step);
  outcome.counts = work.counts;
  outcome.rejected = work.state.rejects;
  ledger_.record(db_, outcome, &work.state);
  ledger_.standings[name].state = work.state;
}

Outcomes Runner::perform(const std::string& command) {
  Transaction opening(db_);
  ledger_.prepare();
  if (schedule_.undoes_from) ledger_.mark_undone(*schedule_.undoes_from);
  ledger_.begin_run(command, schedule_.orders.now);
  for (const auto& [step, edit] : schedule_.amendments) amend(*step, edit);
  opening.commit();
  const auto close = [&](bool interrupted) {
    for (SourceVisit& visit : visits_ | std::views::values) visit.leave();
    Transaction closing(db_);
    ledger_.end_run(outcomes_, interrupted);
    closing.commit();
  };
  try {
    perform_turns();
  } catch (const Error& error) {
    if (error.fault() == Fault::Interrupted) close(true);
    throw;
  }
  close(false);
  for (const SourceVisit& visit : visits_ | std::views::values) visit.acknowledge(progress_);
  finish_up(db_, project_, ledger_.standings, progress_);
  db_.tidy_up(schedule_.orders.run);
  return std::move(outcomes_);
}

/// False if a step failed that had not before. Its work cannot be taken back by itself.
bool Runner::rehearse_turns(std::map<const Turn*, Outcome>& failures) {
  const Transaction never_committed(db_);
  outcomes_.clear();
  ownership_.forget();
  for (const Turn& turn : schedule_.turns) {
    Outcome& outcome = outcome_of(*turn.step);
    if (failures.contains(&turn)) outcome = failures.at(&turn);
    try {
      if (may_run(outcome)) take_turn(db_, turn, outcome, [](const auto&... /*unsaved*/) {});
      if (SourceVisit* visit = visit_of(*turn.step)) visit->end_turn(turn);
    } catch (const std::exception&) {
      fail(outcome);
      failures.emplace(&turn, outcome);
      return false;
    }
  }
  return true;
}

Outcomes Runner::rehearse() {
  schedule_.orders.rehearsal = true;
  if (!ledger_.is_prepared()) {
    Transaction transaction(db_);
    ledger_.prepare();
    transaction.commit();
  }
  const Standings real = ledger_.standings;
  for (std::map<const Turn*, Outcome> failures; !rehearse_turns(failures);)
    ledger_.standings = real;
  ledger_.standings = real;
  progress_.step_ended("", true);
  return std::move(outcomes_);
}

}  // namespace tidemark
