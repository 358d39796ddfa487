#include "cli/actions.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.h"
#include "engine/reports.h"
#include "engine/setup.h"
#include "model/differences.h"
#include "project/links.h"
#include "proposal/warnings.h"

namespace tidemark::cli {
namespace {

using Command = Outcomes (*)(const Project&, const Request&, Progress&);

Outcomes carry_out(Command command, const Project& project, const Arguments& arguments) {
  Request request = arguments.request;
  request.now = time_given(project, arguments);
  return command(project, request, *arguments.progress);
}

void print_query(const Project& project, const Arguments& arguments, const std::string& select) {
  query(
      project, select,
      [&](RowStream& rows) {
        Printer printer(arguments.format, names_of(rows.columns()));
        while (const Batch batch = rows.next()) printer.add(to_rows(batch, project.zone));
        printer.finish();
      },
      *arguments.progress);
}

Row identify(const Outcome& outcome) {
  return {Cell::of(outcome.step->name.text), Cell::of(outcome.step->kind),
          Cell::of(std::string(name_of(outcome.status)))};
}

Report counts_of(const Outcomes& outcomes) {
  Report report{
      .columns = {"name", "kind", "status", "added", "changed", "deleted", "rejected", "seconds"}};
  for (const Outcome& outcome : outcomes) {
    const Counts& counts = outcome.counts;
    report.rows.push_back(identify(outcome));
    report.rows.back().append_range(
        Row{Cell::of(counts.added),
            Cell::of(counts.changed),
            Cell::of(counts.deleted),
            Cell::of(outcome.rejected),
            {.form = Cell::Form::Number, .text = fmt::format("{:.2f}", outcome.seconds)}});
  }
  return report;
}

Report differences_of(const Outcomes& outcomes) {
  Report report{.columns = {"name", "change", "key", "detail"}};
  for (const Outcome& outcome : outcomes) {
    for (const auto& [change, key, detail] : outcome.differences) {
      report.rows.push_back(
          {Cell::of(outcome.step->name.text), Cell::of(change), Cell::of(key), Cell::of(detail)});
    }
    if (outcome.differences.size() >= kMostDifferences) {
      complain(fmt::format("{}: only {} of {} rows are listed", outcome.step->name.text,
                           outcome.differences.size(), outcome.counts.total()));
    }
  }
  return report;
}

/// For rehearsals, which say nothing while they work.
void complain_of_setbacks(const Outcomes& outcomes) {
  for (const Outcome& outcome : outcomes) {
    if (outcome.status != Status::Ok) complain(outcome.summary());
  }
}

ExitStatus load(Command command, const Project& project, const Arguments& arguments) {
  const Outcomes outcomes = carry_out(command, project, arguments);
  print(arguments, counts_of(outcomes));
  return any_failed(outcomes) ? kFailed : kDone;
}

ExitStatus set_paused(const Project& project, const Arguments& arguments, bool paused) {
  tidemark::set_paused(project, arguments.request.names, paused, *arguments.progress);
  complain(fmt::format("{} {}", paused ? "paused" : "resumed", join(arguments.request.names)));
  return kDone;
}

ExitStatus set_up(const Project& project, const Arguments& arguments, bool wanted) {
  const std::size_t count =
      set_up_sources(project,
                     {.wanted = wanted,
                      .apply = arguments.apply,
                      .show = [](const std::string& statement) { fmt::println("{}", statement); }},
                     *arguments.progress);
  std::ignore = std::fflush(stdout);
  if (count == 0) {
    complain("nothing to do");
  } else {
    complain(arguments.apply ? "done"
                             : "Nothing was changed. Run these statements, or add --apply.");
  }
  return kDone;
}

}  // namespace

std::optional<Instant> time_given(const Project& project, const Arguments& arguments) {
  if (!arguments.now) return std::nullopt;
  if (const auto time = parse_time(*arguments.now)) return time->instant(project.zone);
  throw Error(Fault::Usage, fmt::format("--now '{}' is not a time", *arguments.now),
              "Write it like 2025-03-01T08:00:00+01:00.");
}

void print(const Arguments& arguments, Report report) {
  Printer printer(arguments.format, std::move(report.columns));
  printer.add(std::move(report.rows));
  printer.finish();
}

ExitStatus setup(const Project& project, const Arguments& arguments) {
  return set_up(project, arguments, true);
}

ExitStatus teardown(const Project& project, const Arguments& arguments) {
  return set_up(project, arguments, false);
}

ExitStatus run(const Project& project, const Arguments& arguments) {
  std::ranges::for_each(warnings_of_unsaid_deletes(project), complain);
  return load(tidemark::run, project, arguments);
}

ExitStatus rebuild(const Project& project, const Arguments& arguments) {
  return load(tidemark::rebuild, project, arguments);
}

ExitStatus plan(const Project& project, const Arguments& arguments) {
  const Outcomes outcomes = carry_out(tidemark::plan, project, arguments);
  complain_of_setbacks(outcomes);
  print(arguments,
        arguments.request.list_differences ? differences_of(outcomes) : counts_of(outcomes));
  return any_failed(outcomes) ? kFailed : kDone;
}

ExitStatus verify(const Project& project, const Arguments& arguments) {
  const Outcomes outcomes = carry_out(tidemark::verify, project, arguments);
  complain_of_setbacks(outcomes);
  Names different;
  for (const Outcome& outcome : outcomes) {
    if (outcome.counts.total() > 0 || !outcome.differences.empty())
      different.push_back(outcome.step->name.text);
  }
  if (!different.empty() || arguments.format != Format::Table)
    print(arguments, differences_of(outcomes));
  if (!different.empty()) {
    complain(fmt::format(
        "differences in {}\n`tidemark run --full` mends feeds, and `tidemark rebuild` the rest.",
        join(different)));
    return kDifferent;
  }
  if (any_failed(outcomes)) return kFailed;
  complain("no differences");
  return kDone;
}

ExitStatus check(const Project& project, const Arguments& arguments) {
  const Outcomes outcomes = tidemark::check(project, *arguments.progress);
  complain_of_setbacks(outcomes);
  std::ranges::for_each(
      warnings_of_unsaid_deletes(project) + proposal::warnings_of_slowness(project), complain);
  Report report{.columns = {"name", "kind", "status"}};
  for (const Outcome& outcome : outcomes) report.rows.push_back(identify(outcome));
  print(arguments, std::move(report));
  const auto is_mistake = [](const Outcome& outcome) {
    return outcome.error && outcome.error->fault() == Fault::Usage;
  };
  if (std::ranges::any_of(outcomes, is_mistake)) return kWrongUsage;
  return any_failed(outcomes) ? kFailed : kDone;
}

ExitStatus pause(const Project& project, const Arguments& arguments) {
  return set_paused(project, arguments, true);
}

ExitStatus resume(const Project& project, const Arguments& arguments) {
  return set_paused(project, arguments, false);
}

ExitStatus status(const Project& project, const Arguments& arguments) {
  print(arguments, status_with_retention(project, *arguments.progress));
  return kDone;
}

ExitStatus sql(const Project& project, const Arguments& arguments) {
  print_query(project, arguments, arguments.subject);
  return kDone;
}

ExitStatus history(const Project& project, const Arguments& arguments) {
  print(arguments,
        tidemark::history(project, arguments.subject, arguments.key, *arguments.progress));
  return kDone;
}

ExitStatus rejects(const Project& project, const Arguments& arguments) {
  if (arguments.raw) {
    const std::string text =
        raw_rejects(project, arguments.subject, arguments.file, *arguments.progress);
    return std::fwrite(text.data(), 1, text.size(), stdout) == text.size() ? kDone : kFailed;
  }
  print_query(project, arguments, rejects_query(project, arguments.subject));
  return kDone;
}

}  // namespace tidemark::cli
