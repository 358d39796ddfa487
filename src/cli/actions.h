// What each command does once its arguments are read. Each returns the exit status.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/printer.h"
#include "engine/commands.h"
#include "engine/reports.h"
#include "serve/serve.h"

namespace tidemark::cli {

enum ExitStatus : std::uint8_t { kDone = 0, kFailed = 1, kWrongUsage = 2, kDifferent = 3 };

struct Arguments {
  std::filesystem::path folder = ".";
  Format format = Format::Table;
  Request request;
  std::optional<std::string> now;
  std::string subject;  ///< A query, a step's name, or a shell's.
  Names key;
  std::optional<std::string> url;
  bool raw = false;
  bool apply = false;
  bool yes = false;
  std::string file;
  std::int64_t count = 5;
  serve::Options serving;
  Progress* progress = nullptr;
};

/// The value of --now.
std::optional<Instant> time_given(const Project& project, const Arguments& arguments);
void print(const Arguments& arguments, Report report);

using Action = ExitStatus (*)(const Project&, const Arguments&);

ExitStatus run(const Project& project, const Arguments& arguments);
ExitStatus plan(const Project& project, const Arguments& arguments);
ExitStatus rebuild(const Project& project, const Arguments& arguments);
ExitStatus verify(const Project& project, const Arguments& arguments);
ExitStatus check(const Project& project, const Arguments& arguments);
ExitStatus pause(const Project& project, const Arguments& arguments);
ExitStatus resume(const Project& project, const Arguments& arguments);
ExitStatus jobs(const Project& project, const Arguments& arguments);
ExitStatus run_server(const Project& project, const Arguments& arguments);
ExitStatus setup(const Project& project, const Arguments& arguments);
ExitStatus teardown(const Project& project, const Arguments& arguments);
ExitStatus undo(const Project& project, const Arguments& arguments);
ExitStatus forget(const Project& project, const Arguments& arguments);
ExitStatus drop(const Project& project, const Arguments& arguments);
ExitStatus status(const Project& project, const Arguments& arguments);
ExitStatus sql(const Project& project, const Arguments& arguments);
ExitStatus history(const Project& project, const Arguments& arguments);
ExitStatus rejects(const Project& project, const Arguments& arguments);

}  // namespace tidemark::cli
