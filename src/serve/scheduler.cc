#include "serve/scheduler.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/interrupt.h"
#include "base/probed_clock.h"

namespace tidemark::serve {
namespace {

using namespace std::chrono_literals;
using Level = Event::Level;
using Turn = Duty::Turn;

/// It looks up this often, since the project file may be edited and the clock may be set.
constexpr Duration kTick = 250ms;
// How old a survey may be for someone who is looking, and after a load that nobody watched.
constexpr auto kFresh = 1s;
constexpr auto kRecent = 10s;

/// Pushed rows concern whoever hears of a job that would load them.
Job intake_job(const Project& project) {
  Job intake{.name = "the load of pushed rows", .retries = 3};
  const auto is_pushed = [&](const std::string& name) { return takes_pushes(project.step(name)); };
  for (const Job& job : project.automation->jobs) {
    if (std::ranges::any_of(with_upstream(project, {job.steps.begin(), job.steps.end()}),
                            is_pushed))
      intake.notify.append_range(without(job.notify, intake.notify));
  }
  return intake;
}

std::string describe(const std::vector<Failure>& failures) {
  Names lines;
  for (const Failure& failure : failures)
    lines.push_back(failure.step.empty() ? failure.message : failure.step + ": " + failure.message);
  return join(lines, "\n");
}

}  // namespace

Scheduler::Scheduler(std::shared_ptr<const Edition> edition, Log log)
    : log_(std::move(log)),
      intake_({}, schedule_time()),
      by_hand_({.name = "a run by hand"}, schedule_time()),
      text_judged_(edition->text) {
  adopt(std::move(edition));
}

void Scheduler::run() {
  Lock lock(mutex_);
  do_chores(lock);
  while (true) {
    throw_if_interrupted();
    follow_edits(lock);
    woken_ = false;
    Duty& duty = most_due();
    const Duration left = duty.due_at() - schedule_time();
    const bool has_chores = wants_survey_ || !now_.pauses.empty() || !unsaved_memos().empty();
    if (left <= 0s) {
      take_up(duty, lock);
    } else if (has_chores && Clock::now() >= next_chores_) {
      do_chores(lock);
    } else {
      changed_.wait_for(lock, interruption(), std::min(left, kTick), [&] { return woken_; });
    }
  }
}

void Scheduler::follow_edits(Lock& lock) {
  const std::filesystem::path folder = now_.edition->project.folder;
  try {
    // A text counts once it has been seen twice, as an editor may be halfway through writing it.
    const std::string text = read_project_file(folder);
    if (text != std::exchange(text_seen_, text) || text == std::exchange(text_judged_, text))
      return;
    const auto edition = std::make_shared<const Edition>(text, folder);
    if (const auto& unset = edition->project.automation->unset) throw Error(*unset);
    Progress silent;
    lock.unlock();
    const Findings checked = send({.task = Errand::Task::Check}, *edition, silent, 20s);
    lock.lock();
    for (const Failure& failure : checked.failures) {
      if (failure.fault == Fault::Usage) throw Error(failure.fault, failure.message);
    }
    adopt(edition);
    log_({.kind = "reloaded", .message = "the project file has been read again"});
  } catch (const std::exception& error) {
    // If the file could not be read at all, the same text will be news when it is back.
    if (text_judged_ == now_.edition->text) text_judged_.clear();
    if (std::exchange(now_.refused_edit, error.what()) == error.what()) return;
    log_({.level = Level::Error,
          .kind = "not_reloaded",
          .message = fmt::format("keeping the project as it was: {}", error.what())});
  }
}

void Scheduler::adopt(std::shared_ptr<const Edition> edition) {
  const Instant now = schedule_time();
  const Project& project = edition->project;
  const std::vector<Duty> former = std::exchange(now_.duties, {});
  for (const Job& job : project.automation->jobs) {
    const auto same = std::ranges::find_if(
        former, [&](const Duty& duty) { return same_name(duty.job().name, job.name); });
    now_.duties.push_back(same == former.end() ? Duty(job, now) : *same);
    now_.duties.back().redefine(job, now);
  }
  intake_.redefine(intake_job(project), now);
  const StepNames steps = all_steps(project);
  const auto is_gone = [&](const std::string& name) {
    return !steps.contains(name) && project.automation->job(name) == nullptr;
  };
  std::erase_if(pushed_, is_gone);
  std::erase_if(ordered_, is_gone);
  std::erase_if(now_.pauses, [&](const auto& pause) { return is_gone(pause.first); });
  now_.edition = std::move(edition);
  now_.refused_edit.clear();
  wants_survey_ = true;
}

Duty& Scheduler::most_due() {
  std::vector<Duty*> duties{&intake_, &by_hand_};
  for (Duty& duty : now_.duties) duties.push_back(&duty);
  return *std::ranges::min(duties, {}, &Duty::due_at);
}

void Scheduler::take_up(Duty& duty, Lock& lock) {
  now_.activity = {.job = duty.job().name, .since = clock_now()};
  changed_.notify_all();
  if (duty.begin(schedule_time())) {
    look(duty, lock);
  } else {
    load(duty, lock);
  }
  now_.activity.reset();
}

void Scheduler::look(Duty& duty, Lock& lock) {
  const Job& job = duty.job();
  const std::string feed = job.wait.value_or(WaitSpec{}).feed;
  const Instant deadline = duty.deadline().value_or(kEnd);
  const Findings findings = dispatch(
      {.task = Errand::Task::Look, .names = {job.name}, .subject = feed}, lock, job.timeout);
  const std::string& error = now_.errors[job.name] = describe(findings.failures);
  if (!error.empty())
    log_({.level = Level::Warning, .kind = "look_failed", .subject = job.name, .message = error});

  const Turn turn = duty.looked(findings.sighting);
  if (turn == Turn::Waits) {
    log_({.kind = "waiting",
          .subject = job.name,
          .message = fmt::format("no new file for {}; looking again at {}", feed,
                                 format_time(duty.due_at(), job.zone, ' '))});
  } else if (turn == Turn::Arrived) {
    log_({.kind = "arrived", .subject = job.name, .message = feed + " has a new file"});
  } else if (turn != Turn::Paused) {
    const Alert missed = missed_alert(now_.edition->project, job, feed, deadline, !error.empty());
    log_(
        {.level = Level::Error, .kind = "missed", .subject = job.name, .message = missed.headline});
    if (turn == Turn::Missed) alert(job, missed);
  }
}

void Scheduler::load(Duty& duty, Lock& lock) {
  const Job& job = duty.job();
  Errand errand{.task = Errand::Task::Load, .names = {job.name}};
  StepNames pushed;
  if (&duty == &intake_) {
    pushed = std::exchange(pushed_, {});
    errand.task = Errand::Task::Follow;
    errand.names.assign_range(with_downstream(now_.edition->project, pushed));
  }
  if (&duty == &by_hand_) errand.names.assign_range(std::exchange(ordered_, {}));
  errand.surveys = Clock::now() > last_survey_ + kRecent;
  const auto began = Clock::now();
  const Findings findings = errand.names.empty() ? Findings{} : dispatch(errand, lock, job.timeout);
  const std::chrono::duration<double> took = Clock::now() - began;
  const std::string& error = now_.errors[job.name] = describe(findings.failures);
  if (!error.empty()) pushed_.merge(pushed);
  if (!findings.survey) last_survey_ = std::min(last_survey_, Clock::now() - kFresh);

  const Turn turn = duty.loaded(findings, schedule_time());
  // No schedule will come back for them.
  if (&duty == &intake_ && !error.empty()) duty.try_again_by(schedule_time() + 5min);
  if (turn == Turn::Retries) {
    log_({.level = Level::Warning,
          .kind = "retrying",
          .subject = job.name,
          .message = fmt::format("trying again at {}: {}",
                                 format_time(duty.due_at(), job.zone, ' '), error)});
  } else if (!error.empty()) {
    log_({.level = Level::Error, .kind = "failed", .subject = job.name, .message = error});
  } else if (turn != Turn::Paused) {
    const std::int64_t rows =
        std::ranges::fold_left(findings.changes | std::views::values, 0, std::plus{});
    log_({.kind = "done",
          .subject = job.name,
          .message =
              fmt::format("{} rows added, changed or deleted ({:.2f} s)", rows, took.count())});
  }
  if (turn == Turn::Failed) alert(job, failed_alert(job, findings.failures));
  if (turn == Turn::Recovered) alert(job, recovered_alert(job));
}

void Scheduler::do_chores(Lock& lock) {
  const std::string trouble = describe(dispatch({.surveys = true}, lock).failures);
  if (trouble.empty()) return;
  next_chores_ = Clock::now() + 5s;
  now_.trouble = trouble;
  changed_.notify_all();
  log_({.level = Level::Warning, .kind = "out_of_reach", .message = trouble});
}

/// Each errand takes along what is waiting to be stored.
Findings Scheduler::dispatch(Errand errand, Lock& lock, std::optional<Duration> patience) {
  errand.pauses = now_.pauses;
  errand.memos = unsaved_memos();
  errand.surveys |= wants_survey_ || !errand.pauses.empty();
  errand.asks_sources = watches_retention_;
  const auto edition = now_.edition;
  const auto began = Clock::now();
  lock.unlock();
  Findings findings = send(errand, *edition, *this, patience);
  lock.lock();
  throw_if_interrupted();
  for (Failure& failure : findings.failures) {
    if (failure.fault == Fault::Interrupted && patience && Clock::now() > began + *patience)
      failure.message = "it was ended, since it ran past its `timeout`";
  }
  if (findings.noted) {
    for (const auto& [job, memo] : errand.memos) stored_memos_[job] = memo;
    std::erase_if(now_.pauses,
                  [&](const auto& pause) { return std::ranges::contains(errand.pauses, pause); });
  }
  if (findings.survey) take_survey(*findings.survey);
  return findings;
}

void Scheduler::take_survey(WarehouseSurvey survey) {
  for (Duty& duty : now_.duties) {
    const std::string& memo = survey.jobs[duty.job().name].memo;
    if (stored_memos_.insert_or_assign(duty.job().name, memo).second)
      duty.recall(memo, schedule_time());
  }
  now_.survey = std::move(survey);
  now_.surveyed_at = clock_now();
  now_.trouble.clear();
  last_survey_ = Clock::now();
  wants_survey_ = false;
  changed_.notify_all();
}

std::map<std::string, std::string> Scheduler::unsaved_memos() const {
  std::map<std::string, std::string> memos;
  for (const Duty& duty : now_.duties) {
    const auto stored = stored_memos_.find(duty.job().name);
    if (stored != stored_memos_.end() && duty.has_outgrown(stored->second))
      memos[stored->first] = duty.memo();
  }
  return memos;
}

void Scheduler::alert(const Job& job, const Alert& alert) {
  const Project& project = now_.edition->project;
  for (const std::string& address : job.notify) {
    courier_.post({.alert = alert,
                   .project = project.folder.filename(),
                   .at = clock_now(),
                   .address = address,
                   .mail = project.automation->mail});
  }
}

void Scheduler::step_began(const std::string& name) {
  const Lock lock(mutex_);
  if (!now_.activity) return;
  now_.activity->step = name;
  now_.activity->rows = 0;
}

void Scheduler::rows_read(std::int64_t count) {
  const Lock lock(mutex_);
  if (now_.activity) now_.activity->rows += count;
}

void Scheduler::notice(const std::string& message) {
  const Lock lock(mutex_);
  if (now_.activity) {
    const std::string& step = now_.activity->step;
    log_({.kind = "notice",
          .subject = now_.activity->job,
          .message = step.empty() ? message : step + ": " + message});
  } else {
    now_.trouble = message;
    changed_.notify_all();
  }
}

void Scheduler::wake() {
  woken_ = true;
  changed_.notify_all();
}

std::shared_ptr<const Edition> Scheduler::edition() const {
  const Lock lock(mutex_);
  return now_.edition;
}

Situation Scheduler::situation() {
  Lock lock(mutex_);
  if (Clock::now() >= last_survey_ + kFresh || !now_.pauses.empty()) {
    wants_survey_ = true;
    wake();
    changed_.wait_for(lock, interruption(), 2s,
                      [&] { return !wants_survey_ || now_.activity || !now_.trouble.empty(); });
  }
  return now_;
}

void Scheduler::watch_retention() {
  const Lock lock(mutex_);
  if (!std::exchange(watches_retention_, true)) last_survey_ = {};
}

void Scheduler::request_run(const std::string& name) {
  const Lock lock(mutex_);
  const Project& project = now_.edition->project;
  const auto duty = std::ranges::find_if(
      now_.duties, [&](const Duty& each) { return same_name(each.job().name, name); });
  if (duty == now_.duties.end())
    ordered_.merge(name.empty() ? all_steps(project) : StepNames{project.step(name).name.text});
  (duty == now_.duties.end() ? by_hand_ : *duty).request(schedule_time());
  wants_survey_ = true;
  wake();
}

void Scheduler::request_pause(const std::string& name, bool paused) {
  const Lock lock(mutex_);
  const Project& project = now_.edition->project;
  const Job* job = project.automation->job(name);
  now_.pauses[job != nullptr ? job->name : project.step(name).name.text] = paused;
  if (job == nullptr && !paused && takes_pushes(project.step(name))) {
    pushed_.insert(project.step(name).name.text);
    intake_.request(schedule_time());
  }
  wake();
}

void Scheduler::request_intake(const std::string& feed) {
  const Lock lock(mutex_);
  pushed_.insert(now_.edition->project.step(feed).name.text);
  intake_.request(schedule_time());
  wake();
}

}  // namespace tidemark::serve
