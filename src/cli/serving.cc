// The actions that concern jobs and the server.
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "cli/actions.h"
#include "cli/console.h"
#include "engine/jobs.h"

namespace tidemark::cli {
namespace {

void write_log(const serve::Event& event, Format format, const Zone& zone) {
  const Instant now = floor<std::chrono::milliseconds>(clock_now());
  if (format != Format::Json) {
    return complain(fmt::format("{} {}{}{}",
                                format_time(Instant{floor<std::chrono::seconds>(now)}, zone),
                                event.subject, event.subject.empty() ? "" : ": ", event.message));
  }
  const Names levels{"info", "warning", "error"};
  fmt::println(stderr,
               R"({{"time": "{}", "level": "{}", "event": "{}", "name": {}, "message": {}}})",
               format_time(now, zone), levels[std::to_underlying(event.level)], event.kind,
               (event.subject.empty() ? Cell{} : Cell::of(event.subject)).json(),
               Cell::of(event.message).json());
}

}  // namespace

ExitStatus jobs(const Project& project, const Arguments& arguments) {
  print(arguments, coming_runs(project, time_given(project, arguments).value_or(clock_now()),
                               arguments.count));
  return kDone;
}

ExitStatus run_server(const Project& project, const Arguments& arguments) {
  // Without a terminal, SIGHUP is a request to reload, and the server does that unasked.
  if (isatty(STDERR_FILENO) == 0) std::ignore = std::signal(SIGHUP, SIG_IGN);
  serve::serve(project.folder, arguments.serving, [&](const serve::Event& event) {
    write_log(event, arguments.format, project.zone);
  });
  return kDone;
}

}  // namespace tidemark::cli
