// The server never opens the warehouse. It sends a child process on each errand, and so it stays
// small, survives whatever a load does, and leaves a DuckDB file closed in between.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/outcome.h"
#include "engine/survey.h"

namespace tidemark::serve {

/// A project with the text that it was read from, since the file may have changed by now.
struct Edition {
  Edition(std::string its_text, const std::filesystem::path& folder)
      : text(std::move(its_text)), project(parse_project(text, folder)) {}

  std::string text;
  Project project;
};

/// Its parts are done in the order in which they stand here.
struct Errand {
  enum class Task : std::uint8_t {
    None,
    Check,    ///< Fails on a mistake in the project that only a source reveals.
    Load,     ///< `names`
    Follow,   ///< Like Load, but reads no feed that is not named, unless it never was loaded.
    Look,     ///< For the files of `subject`, for the job in `names`; see `seen_unsettled`.
    Inspect,  ///< The runs of `subject`, its `most` rejects, and any history of the key in `names`.
  };

  std::map<std::string, bool> pauses;
  std::map<std::string, std::string> memos;
  Task task = Task::None;
  Names names;
  std::string subject;
  std::string seen_unsettled;  ///< See look_for_files().
  std::int64_t most = 0;
  bool surveys = false;
  bool asks_sources = false;  ///< See survey().
};

struct Failure {
  std::string step;  ///< Empty if it is not one step's.
  Fault fault = Fault::Warehouse;
  std::string message;  ///< It may quote rows.
};

/// A line or more for each message, after all the steps that share it.
std::string describe(const std::vector<Failure>& failures);

struct Findings {
  Instant at;          ///< When the errand ended, by the clock that dates runs.
  bool noted = false;  ///< The pauses and memos are stored.
  std::vector<Failure> failures;
  bool paused = false;
  std::map<std::string, std::int64_t> changes;  ///< Rows, for each step that had any.
  Sighting sighting;
  Report runs;
  Report rejects;
  Report history;
  std::optional<WarehouseSurvey> survey;
};

/// Whatever goes wrong is among the failures. `progress` hears what the child's does.
Findings send(const Errand& errand, const Edition& edition, Progress& progress,
              std::optional<Duration> patience = std::nullopt);

/// The child's side of send(), and the command that leads to it.
void run_errand(const std::filesystem::path& folder);
inline constexpr std::string_view kErrandCommand = "errand";

/// Does the errand in this process.
Findings carry_out(const Errand& errand, const Project& project, Progress& progress);

}  // namespace tidemark::serve
