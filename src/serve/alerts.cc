#include "serve/alerts.h"

#include <fmt/format.h>

namespace tidemark::serve {
namespace {

std::string_view explain(Fault fault) {
  switch (fault) {
    case Fault::Usage:
      return "The project file does not fit its sources. `tidemark check` names the line to mend.";
    case Fault::Source:
      return "Its source could not be reached or read. Check that it is up, and that the login "
             "still works.";
    case Fault::Outage:
      return "A server could not be reached, or the warehouse was held by another program. Check "
             "that they are up and free.";
    case Fault::Data:
      return "Its rows break a rule, such as a unique key or the reject_limit. Mend them; "
             "`tidemark rejects` lists those that were rejected.";
    case Fault::Warehouse:
      return "The warehouse could not be opened, or refused a statement. Check that no other "
             "program holds it, and that its disk has room.";
    default:
      return "The load ran past its timeout, was killed, or crashed. Check what held it up, and "
             "the machine's memory.";
  }
}

}  // namespace

Alert failed_alert(const Job& job, const std::vector<Failure>& failures) {
  Names steps;
  Names advice;
  for (const Failure& failure : failures) {
    if (!failure.step.empty()) steps.push_back(failure.step);
    advice.push_back(fmt::format("{}: {}", failure.step.empty() ? job.name : failure.step,
                                 explain(failure.fault)));
  }
  advice.emplace_back(
      "`tidemark status` and the server's log have the whole error. Nothing is lost: the next run "
      "that succeeds catches up.");
  return {
      .event = "failed",
      .job = job.name,
      .headline = fmt::format("{} failed{}", job.name, steps.empty() ? "" : " at " + join(steps)),
      .advice = join(advice, "\n\n")};
}

Alert missed_alert(const Project& project, const Job& job, const std::string& feed,
                   Instant deadline, bool unreachable) {
  Names patterns;
  for (const Word& pattern : std::get<FileFeedSpec>(project.step(feed).spec).patterns)
    patterns.push_back(pattern.text);
  return {.event = "missed",
          .job = job.name,
          .headline =
              fmt::format("{} missed its deadline: no new {}", job.name, join(patterns, " or ")),
          .advice = fmt::format(
              "The feed {} had no new file by {}, so the job has not run. {}\n\nOnce the file is "
              "there, press Run on the server's page, or call `tidemark run {}`.",
              feed, format_time(deadline, job.zone, ' '),
              unreachable ? "The last look for it failed; the server's log says why."
                          : "Ask whoever delivers it.",
              job.name)};
}

Alert recovered_alert(const Job& job) {
  return {.event = "recovered",
          .job = job.name,
          .headline = job.name + " has recovered",
          .advice = "Its steps have loaded without a failure. There is nothing more to do."};
}

}  // namespace tidemark::serve
