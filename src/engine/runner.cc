#include "engine/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/interrupt.h"
#include "capture/files/file_feed.h"
#include "capture/files/push_feed.h"
#include "capture/import.h"
#include "capture/recorded/follow.h"
#include "engine/aftercare.h"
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

}  // namespace

Runner::Runner(Warehouse& db, Ledger& ledger, const Project& project, Schedule schedule,
               Progress& progress)
    : db_(db),
      ledger_(ledger),
      project_(project),
      schedule_(std::move(schedule)),
      progress_(progress) {
  schedule_.orders.run = ledger.next_run();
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

SourceView& Runner::view_for(const FeedSpec& feed) {
  const std::string& source = feed.source.text;
  if (view_ && viewed_source_ == source) return *view_;
  if (unreachable_.contains(source)) throw Error(unreachable_.at(source));
  std::vector<const Step*> feeds;
  for (const Turn& turn : schedule_.turns) {
    const auto* other = turn.step->as<FeedSpec>();
    const Standings::Task* task = ledger_.standings.task(turn.step->name.text);
    if (other != nullptr && other->source.text == source && (task == nullptr || !task->paused) &&
        !std::ranges::contains(feeds, turn.step)) {
      feeds.push_back(turn.step);
    }
  }
  try {
    viewed_source_ = source;
    const bool rehearses = schedule_.orders.rehearsal;
    const States* real = schedule_.shapes_only;
    std::optional<ViewTerms> terms;
    if (real == nullptr)
      terms = {.exact = rehearses || needs_exact_view_, .may_repair = !rehearses};
    view_.emplace(project_, project_.sources.at(source), feeds, terms,
                  real == nullptr ? ledger_.standings : *real, schedule_.orders.now);
    sources_read_.insert(source);
    return *view_;
  } catch (const Error& error) {
    unreachable_.emplace(source, error);
    throw;
  }
}

void Runner::run_step(Work& work, const std::function<void()>& commit) {
  const States* real = schedule_.shapes_only;
  if (work.step.as<FeedSpec>() == nullptr)
    view_.reset();  // An open view keeps the source from cleaning up.
  std::visit(
      [&]<typename Spec>(const Spec& spec) {
        if constexpr (std::is_same_v<Spec, FeedSpec>) {
          if (real != nullptr) return capture_shape(work, view_for(spec), real->find(work.name()));
          capture(work, view_for(spec), schedule_.capture, progress_, commit);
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

void Runner::take_turn(const Turn& turn, Outcome& outcome, const Keeper& keep) {
  throw_if_interrupted();
  const std::string& name = turn.step->name.text;
  progress_.step_began(name);
  Orders orders = schedule_.orders;
  orders.thorough = turn.thorough;
  orders.list_differences &= !turn.quiet;
  const State* held = ledger_.standings.find(name);
  Work work(db_, project_, *turn.step, ledger_.standings, orders,
            held == nullptr ? State{} : *held);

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

void Runner::record_setback(const Outcome& outcome, RowStream* rejects) {
  Transaction transaction(db_);
  ledger_.record(outcome, nullptr);
  if (rejects != nullptr) {
    db_.execute(fmt::format("DELETE FROM {} WHERE name = {} AND failed", kRejectsTable,
                            sql::literal(outcome.step->name.text)));
    db_.ingest(std::string(kRejectsTable), "*", *rejects);
  }
  transaction.commit();
}

/// Tries again in a new view if the source was read in this run, and then dropped out.
void Runner::commit_turn(const Turn& turn, Outcome& outcome) {
  constexpr int kMostRetries = 4;
  const auto* feed = turn.step->as<FeedSpec>();
  for (int retries = 0;;) {
    try {
      Transaction transaction(db_);
      return take_turn(turn, outcome, [&](const Outcome& so_far, const State& state, bool is_last) {
        ledger_.record(so_far, &state);
        transaction.commit();
        if (!is_last) transaction.begin();
      });
    } catch (const InexactView&) {
      needs_exact_view_ = true;
    } catch (const Error& error) {
      if (error.fault() != Fault::Outage || feed == nullptr ||
          !sources_read_.contains(feed->source.text))
        throw;
      if (retries == kMostRetries) {
        sources_read_.erase(feed->source.text);
        throw;
      }
      progress_.notice(split(error.what(), '\n').front() + "; trying again");
      view_.reset();
      std::this_thread::sleep_for(std::chrono::milliseconds{250 << retries++});
      unreachable_.erase(feed->source.text);
    }
    view_.reset();
    ownership_.forget();
  }
}

/// What is not acknowledged now is acknowledged by the next run, so a failure only costs space.
void Runner::acknowledge_sources() {
  for (const std::string& source : sources_read_) {
    const Subscription subscription(project_, project_.sources.at(source), ledger_.standings);
    if (subscription.feeds().empty()) continue;
    try {
      probe("source.before_acknowledge");
      subscription.acknowledge();
    } catch (const Error& error) {
      throw_if_interrupted();
      progress_.step_began(source);
      progress_.notice(fmt::format("it keeps the changes that were loaded: {}", error.what()));
    }
  }
}

void Runner::perform_turn(const Turn& turn) {
  Outcome& outcome = outcome_of(*turn.step);
  std::shared_ptr<RowStream> rejects;
  if (may_run(outcome)) {
    try {
      commit_turn(turn, outcome);
    } catch (const TooManyRejects& error) {
      rejects = error.rows;
      fail(outcome);
    } catch (const std::exception&) {
      fail(outcome);
    }
  }
  progress_.step_ended(outcome.summary(), outcome.status == Status::Ok);
  if (outcome.status != Status::Ok) record_setback(outcome, rejects.get());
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
  ledger_.record(outcome, &work.state);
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
    view_.reset();
    Transaction closing(db_);
    ledger_.end_run(outcomes_, interrupted);
    closing.commit();
  };
  try {
    for (const Turn& turn : schedule_.turns) perform_turn(turn);
  } catch (const Error& error) {
    if (error.fault() == Fault::Interrupted) close(true);
    throw;
  }
  close(false);
  acknowledge_sources();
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
    if (!may_run(outcome)) continue;
    try {
      take_turn(turn, outcome, [](const auto&... /*unsaved*/) {});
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
