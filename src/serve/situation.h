#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "serve/duty.h"

namespace tidemark::serve {

/// The load or look that is under way.
struct Activity {
  std::string job;
  Instant since;
  std::string step;
  std::int64_t rows = 0;
};

/// All that the server knows, at one moment.
struct Situation {
  std::shared_ptr<const Edition> edition;
  std::string refused_edit;  ///< What is wrong with the project file as it is now.
  std::vector<Duty> duties;  ///< Of the project's jobs.
  /// Those that the warehouse has no record of, since they belong to no step of a run. Each names
  /// its job instead.
  std::vector<Failure> failures;
  std::optional<Activity> activity;
  std::map<std::string, bool> pauses;  ///< Asked for, and not yet stored.
  WarehouseSurvey survey;
  std::optional<Instant> surveyed_at;
  std::string trouble;  ///< Why the survey is not newer.
};

}  // namespace tidemark::serve
