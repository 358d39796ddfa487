#include "serve/scheduler.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/interrupt.h"
#include "base/probed_clock.h"

namespace tidemark::serve {
namespace {

using namespace std::chrono_literals;
using Level = Event::Level;

/// It looks up this often, since the project file may be edited and the clock may be set.
constexpr Duration kTick = 250ms;
// How old a survey may be for someone who is looking, and while nobody is.
constexpr auto kFresh = 1s;
constexpr auto kRecent = 10s;

}  // namespace

Scheduler::Scheduler(const std::shared_ptr<const Edition>& edition, Log log)
    : log_(std::move(log)),
      edits_(*edition),
      roster_(edition, schedule_time()),
      herald_(edition, log_),
      now_{.edition = edition} {}

void Scheduler::run() {
  Lock lock(mutex_);
  do_chores(lock);
  while (true) {
    throw_if_interrupted();
    review_survey();
    follow_edits(lock);
    woken_ = false;
    Duty& duty = roster_.most_due();
    const Duration left = duty.due_at() - schedule_time();
    if (left <= 0s) {
      take_up(duty, lock);
    } else if (Clock::now() >= next_chores_ && has_chores()) {
      do_chores(lock);
    } else {
      changed_.wait_for(lock, interruption(), std::min(left, kTick), [&] { return woken_; });
    }
  }
}

void Scheduler::follow_edits(Lock& lock) {
  std::shared_ptr<const Edition> edition;
  std::string mistake;
  lock.unlock();
  try {
    edition = edits_.poll(schedule_time());
  } catch (const std::exception& error) {
    mistake = error.what();
  }
  lock.lock();
  if (!mistake.empty() && std::exchange(now_.refused_edit, mistake) != mistake) {
    log_({.level = Level::Error,
          .kind = "not_reloaded",
          .message = "keeping the project as it was: " + mistake});
  }
  if (!edition) return;
  const StepNames steps = all_steps(edition->project);
  std::erase_if(now_.pauses, [&](const auto& pause) {
    return !steps.contains(pause.first) && edition->project.automation->job(pause.first) == nullptr;
  });
  roster_.adopt(edition, schedule_time());
  herald_.adopt(edition);
  now_.edition = edition;
  now_.refused_edit.clear();
  wants_survey_ = true;
  log_({.kind = "reloaded", .message = "the project file has been read again"});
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
  const Instant deadline = duty.deadline().value_or(kEnd);
  const Findings findings = dispatch(duty.look(), lock, duty.job().timeout);
  herald_.tell_of_look(duty, duty.looked(findings, schedule_time()), findings, deadline);
}

void Scheduler::load(Duty& duty, Lock& lock) {
  const auto began = Clock::now();
  Errand errand = roster_.load_of(duty);
  errand.surveys = began > last_survey_ + kRecent;
  const Findings findings =
      errand.names.empty() ? Findings{} : dispatch(errand, lock, duty.job().timeout);
  if (!findings.survey) last_survey_ = std::min(last_survey_, Clock::now() - kFresh);
  herald_.tell_of_load(duty, roster_.loaded(duty, findings, schedule_time()), findings,
                       floor<Duration>(Clock::now() - began));
}

bool Scheduler::has_chores() const {
  return wants_survey_ || !now_.pauses.empty() || !roster_.unsaved_memos().empty() ||
         (Clock::now() > last_survey_ + kRecent && roster_.awaits_news());
}

void Scheduler::do_chores(Lock& lock) {
  const std::string trouble = describe(dispatch({.surveys = true}, lock).failures);
  const bool is_news = std::exchange(trouble_logged_, trouble) != trouble;
  if (trouble.empty()) return;
  next_chores_ = Clock::now() + 5s;
  now_.trouble = trouble;
  changed_.notify_all();
  if (is_news) log_({.level = Level::Warning, .kind = "out_of_reach", .message = trouble});
}

/// Each errand takes along what is waiting to be stored.
Findings Scheduler::dispatch(Errand errand, Lock& lock, std::optional<Duration> patience) {
  errand.pauses = now_.pauses;
  errand.memos = roster_.unsaved_memos();
  errand.surveys |= wants_survey_ || !errand.pauses.empty();
  errand.asks_sources = watches_retention_;
  const auto edition = now_.edition;
  lock.unlock();
  Findings findings = send(errand, *edition, *this, patience);
  lock.lock();
  throw_if_interrupted();
  if (findings.noted) {
    roster_.note_saved(errand.memos);
    std::erase_if(now_.pauses,
                  [&](const auto& pause) { return std::ranges::contains(errand.pauses, pause); });
  }
  if (findings.survey) {
    now_.survey = *findings.survey;
    now_.surveyed_at = clock_now();
    now_.trouble.clear();
    last_survey_ = Clock::now();
    wants_survey_ = false;
    is_survey_reviewed_ = false;
    changed_.notify_all();
  }
  return findings;
}

void Scheduler::review_survey() {
  if (std::exchange(is_survey_reviewed_, true)) return;
  for (const Job& job : roster_.review(now_.survey, schedule_time())) herald_.tell_of_mending(job);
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
  Situation situation = now_;
  situation.duties = roster_.jobs();
  situation.failures = roster_.unrecorded_failures();
  return situation;
}

void Scheduler::watch_retention() {
  const Lock lock(mutex_);
  if (!std::exchange(watches_retention_, true)) last_survey_ = {};
}

void Scheduler::request_run(const std::string& name) {
  const Lock lock(mutex_);
  roster_.request_run(name, schedule_time());
  wants_survey_ = true;
  wake();
}

void Scheduler::request_pause(const std::string& name, bool paused) {
  const Lock lock(mutex_);
  const Project& project = now_.edition->project;
  const Job* job = project.automation->job(name);
  now_.pauses[job != nullptr ? job->name : project.step(name).name.text] = paused;
  wake();
}

void Scheduler::request_intake(const std::string& feed) {
  const Lock lock(mutex_);
  roster_.request_intake(feed, schedule_time());
  wake();
}

}  // namespace tidemark::serve
