#include "serve/errand.h"

#include <algorithm>
#include <functional>
#include <set>

#include "engine/commands.h"

namespace tidemark::serve {
namespace {

void note(const Errand& errand, const Project& project, Progress& progress) {
  for (const auto& [name, paused] : errand.pauses) set_paused(project, {name}, paused, progress);
  if (!errand.memos.empty()) remember(project, errand.memos, progress);
}

std::vector<Failure> failures_among(const Outcomes& outcomes) {
  std::vector<Failure> failures;
  for (const Outcome& outcome : outcomes) {
    if (outcome.status != Status::Failed || !outcome.error) continue;
    failures.push_back({.step = outcome.step->name.text,
                        .fault = outcome.error->fault(),
                        .message = outcome.error->what()});
  }
  return failures;
}

void load(const Errand& errand, const Project& project, Progress& progress, Findings& findings) {
  const Outcomes outcomes =
      run(project, {.names = errand.names, .named_feeds_only = errand.task == Errand::Task::Follow},
          progress);
  findings.paused = outcomes.empty();
  findings.failures = failures_among(outcomes);
  for (const Outcome& outcome : outcomes) {
    if (outcome.counts.total() > 0)
      findings.changes[outcome.step->name.text] = outcome.counts.total();
  }
}

void do_task(const Errand& errand, const Project& project, Progress& progress, Findings& findings) {
  switch (errand.task) {
    case Errand::Task::None: return;
    case Errand::Task::Check: findings.failures = failures_among(check(project, progress)); return;
    case Errand::Task::Load:
    case Errand::Task::Follow: return load(errand, project, progress, findings);
    case Errand::Task::Look:
      findings.sighting = look_for_files(project, errand.names.at(0), errand.subject,
                                         errand.seen_unsettled, progress);
      return;
    case Errand::Task::Inspect:
      findings.runs = runs_of(project, errand.subject, progress);
      findings.rejects = rejects_of(project, errand.subject, errand.most, progress);
      if (!errand.names.empty())
        findings.history = history(project, errand.subject, errand.names, progress);
      return;
  }
}

std::optional<Failure> failure_of(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const Error& error) {
    return Failure{.fault = error.fault(), .message = error.what()};
  } catch (const std::exception& error) {
    return Failure{.message = error.what()};
  }
}

}  // namespace

std::string describe(const std::vector<Failure>& failures) {
  Names lines;
  std::set<std::string> told;
  for (const Failure& failure : failures) {
    if (!told.insert(failure.message).second) continue;
    Names steps;
    for (const Failure& alike : failures) {
      if (alike.message == failure.message && !alike.step.empty()) steps.push_back(alike.step);
    }
    lines.push_back(steps.empty() ? failure.message : join(steps) + ": " + failure.message);
  }
  return join(lines, "\n");
}

Findings carry_out(const Errand& errand, const Project& project, Progress& progress) {
  Findings findings;
  auto failure = failure_of([&] {
    note(errand, project, progress);
    findings.noted = true;
    do_task(errand, project, progress, findings);
  });
  const bool is_out_of_reach = failure && failure->fault >= Fault::Warehouse;
  if (errand.surveys && !is_out_of_reach) {
    const auto unsurveyed =
        failure_of([&] { findings.survey = survey(project, errand.asks_sources, progress); });
    // A task has not failed because somebody took the warehouse after it.
    if (errand.task == Errand::Task::None && !failure) failure = unsurveyed;
  }
  if (failure) findings.failures.push_back(*failure);
  return findings;
}

}  // namespace tidemark::serve
