// The commands that work through a project's steps. Each opens the warehouse itself.
#pragma once

#include <optional>

#include "base/progress.h"
#include "capture/feed.h"
#include "engine/outcome.h"

namespace tidemark {

struct Request {
  Names names;  ///< Of steps or jobs. None for all steps.
  std::optional<Instant> now;
  CaptureOptions capture;
  bool allow_deletes = false;
  bool list_differences = false;
  bool named_feeds_only = false;  ///< Other feeds are read only if they never were.
};

/// Loads the names and all that is upstream. After an edit, a mistake in the project file that
/// only a source can reveal is thrown before anything is loaded. A paused job has no outcomes.
Outcomes run(const Project& project, const Request& request, Progress& progress);

/// What run() would do.
Outcomes plan(const Project& project, const Request& request, Progress& progress);

/// Recomputes the names and all that is downstream, from the captured history.
Outcomes rebuild(const Project& project, const Request& request, Progress& progress);

/// What would still differ from the sources, or from a recomputation, after the next run.
Outcomes verify(const Project& project, const Request& request, Progress& progress);

/// Tries every step on the sources' columns, without any rows.
Outcomes check(const Project& project, Progress& progress);

void set_paused(const Project& project, const Names& names, bool paused, Progress& progress);

}  // namespace tidemark
