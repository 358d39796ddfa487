#include "serve/roster.h"

#include <algorithm>
#include <utility>

#include "capture/files/inbox.h"

namespace tidemark::serve {
namespace {

using namespace std::chrono_literals;

StepNames steps_of(const Project& project, const Job& job) {
  return with_upstream(project, {job.steps.begin(), job.steps.end()});
}

/// Pushed rows concern whoever hears of a job that would load them.
Job intake_job(const Project& project) {
  Job intake{.name = "the load of pushed rows", .retries = 3};
  const auto is_pushed = [&](const std::string& name) { return takes_pushes(project.step(name)); };
  for (const Job& job : project.automation->jobs) {
    if (std::ranges::any_of(steps_of(project, job), is_pushed))
      intake.notify.append_range(without(job.notify, intake.notify));
  }
  return intake;
}

/// Whether each of `steps` that is not paused has loaded at that time or later.
bool have_loaded_since(const WarehouseSurvey& survey, const StepNames& steps, Instant time) {
  return std::ranges::all_of(steps, [&](const std::string& step) {
    return survey.paused.contains(step) || survey.last_load(step) >= time;
  });
}

/// Whether another run has done what the job could not.
bool is_mended(const Project& project, const Duty& duty, const WarehouseSurvey& survey) {
  if (duty.incident() == Incident::None || duty.is_retrying()) return false;
  const Job& job = duty.job();
  Instant since = duty.troubled_at();
  if (duty.incident() == Incident::Missed && job.wait) {
    const auto files = survey.files.find(job.wait->feed);
    if (files == survey.files.end() || !duty.has_got_its_file(files->second)) return false;
    since = std::max(since, survey.last_load(job.wait->feed));
  }
  const StepNames steps = steps_of(project, job);
  return !std::ranges::includes(survey.paused, steps) && have_loaded_since(survey, steps, since);
}

}  // namespace

Roster::Roster(std::shared_ptr<const Edition> edition, Instant now)
    : intake_({}, now), by_hand_({.name = "a run by hand"}, now) {
  adopt(std::move(edition), now);
}

void Roster::adopt(std::shared_ptr<const Edition> edition, Instant now) {
  edition_ = std::move(edition);
  const std::vector<Duty> former = std::exchange(jobs_, {});
  for (const Job& job : project().automation->jobs) {
    const auto same = std::ranges::find_if(
        former, [&](const Duty& duty) { return same_name(duty.job().name, job.name); });
    jobs_.push_back(same == former.end() ? Duty(job, now) : *same);
    jobs_.back().redefine(job, now);
  }
  intake_.redefine(intake_job(project()), now);
  const StepNames steps = all_steps(project());
  const auto is_gone = [&](const std::string& name) { return !steps.contains(name); };
  std::erase_if(pushed_, is_gone);
  std::erase_if(ordered_, is_gone);
}

void Roster::request_run(const std::string& name, Instant now) {
  const auto job = std::ranges::find_if(
      jobs_, [&](const Duty& duty) { return same_name(duty.job().name, name); });
  if (job != jobs_.end()) return job->request(now);
  ordered_.merge(name.empty() ? all_steps(project()) : StepNames{project().step(name).name.text});
  by_hand_.request(now);
}

void Roster::request_intake(const std::string& feed, Instant now) {
  pushed_.insert(project().step(feed).name.text);
  intake_.request(now);
}

Duty& Roster::most_due() {
  std::vector<Duty*> duties{&intake_, &by_hand_};
  for (Duty& duty : jobs_) duties.push_back(&duty);
  return *std::ranges::min(duties, {}, &Duty::due_at);
}

Errand Roster::load_of(const Duty& duty) {
  Errand errand{.task = Errand::Task::Load, .names = {duty.job().name}};
  if (&duty == &by_hand_) errand.names.assign_range(std::exchange(ordered_, {}));
  if (&duty == &intake_) {
    pushed_in_hand_ = std::exchange(pushed_, {});
    errand.task = Errand::Task::Follow;
    errand.names.assign_range(with_downstream(project(), pushed_in_hand_));
  }
  return errand;
}

Duty::Turn Roster::loaded(Duty& duty, const Findings& findings, Instant now) {
  const Duty::Turn turn = duty.loaded(findings, now);
  // Nobody may ever ask for those steps again.
  if (findings.failures.empty() && !findings.paused) by_hand_.recover();
  if (&duty == &intake_ && !findings.failures.empty()) {
    pushed_.merge(pushed_in_hand_);
    duty.try_again_by(now + 5min);  // No schedule will come back for them.
  }
  return turn;
}

std::vector<Job> Roster::review(const WarehouseSurvey& survey, Instant now) {
  resume_intake(survey, now);
  recall(intake_, survey, now);
  std::vector<Job> recovered;
  for (Duty& duty : jobs_) {
    recall(duty, survey, now);
    if (!is_mended(project(), duty, survey)) continue;
    duty.recover();
    recovered.push_back(duty.job());
  }
  return recovered;
}

void Roster::recall(Duty& duty, const WarehouseSurvey& survey, Instant now) {
  const std::string memo = survey.job(duty.job().name).memo;
  if (saved_memos_.insert_or_assign(duty.job().name, memo).second) duty.recall(memo, now);
}

void Roster::resume_intake(const WarehouseSurvey& survey, Instant now) {
  for (const std::string& feed : feeds_with_stranded_pushes()) {
    if (!survey.paused.contains(feed)) request_intake(feed, now);
  }
  if (saved_memos_.contains(intake_.job().name)) return;
  // The last server may have stopped between a feed and what is made from it.
  for (const Step& step : project().steps) {
    const std::string& feed = step.name.text;
    if (takes_pushes(step) &&
        !have_loaded_since(survey, with_downstream(project(), {feed}), survey.last_load(feed)))
      request_intake(feed, now);
  }
}

/// Pushes stay behind, with no load to come, if their feed was paused.
Names Roster::feeds_with_stranded_pushes() const {
  Names feeds;
  if (intake_.due_at() != kEnd) return feeds;
  for (const Step& step : project().steps) {
    if (takes_pushes(step) && !Inbox(project(), step.name.text).is_empty())
      feeds.push_back(step.name.text);
  }
  return feeds;
}

bool Roster::awaits_news() const {
  const auto is_troubled = [](const Duty& duty) { return duty.incident() != Incident::None; };
  return std::ranges::any_of(jobs_, is_troubled) || !feeds_with_stranded_pushes().empty();
}

std::vector<Failure> Roster::unrecorded_failures() const {
  std::vector<Failure> failures;
  const auto add = [&](const Duty& duty) {
    for (const Failure& failure : duty.last_failures()) {
      if (!failure.step.empty()) continue;
      failures.push_back({.step = duty.job().name, .message = failure.message});
    }
  };
  std::ranges::for_each(jobs_, add);
  add(intake_);
  add(by_hand_);
  return failures;
}

Roster::Memos Roster::unsaved_memos() const {
  Memos memos;
  const auto add = [&](const Duty& duty) {
    const auto saved = saved_memos_.find(duty.job().name);
    if (saved != saved_memos_.end() && duty.has_outgrown(saved->second))
      memos[saved->first] = duty.memo();
  };
  std::ranges::for_each(jobs_, add);
  add(intake_);
  return memos;
}

void Roster::note_saved(const Memos& memos) {
  for (const auto& [job, memo] : memos) saved_memos_[job] = memo;
}

}  // namespace tidemark::serve
