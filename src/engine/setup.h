// The commands that deal with what sources record for a project.
#pragma once

#include <functional>
#include <string>

#include "base/progress.h"
#include "engine/reports.h"

namespace tidemark {

struct SetupRequest {
  bool wanted = true;  ///< Otherwise everything is taken away.
  bool apply = false;
  /// Gets each statement as a line of a script, before it is run.
  std::function<void(const std::string&)> show;
};

/// Brings the sources' triggers, publications and slots in line with the project, or shows how.
/// Returns the number of statements that this takes.
std::size_t set_up_sources(const Project& project, const SetupRequest& request, Progress& progress);

/// status(), and what the sources keep for each feed at this moment.
Report status_with_retention(const Project& project, Progress& progress);

}  // namespace tidemark
