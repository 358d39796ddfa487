// What the server wants to know of the warehouse. None of it changes anything.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "engine/jobs.h"
#include "engine/reports.h"

namespace tidemark {

inline constexpr std::int64_t kRecentRuns = 60;

struct WarehouseSurvey {
  Report steps;                              ///< status()
  std::map<std::string, Instant> loaded_at;  ///< The run time of each step's last success.
  std::set<std::string> paused;
  std::map<std::string, std::string> files;  ///< Sighting::loaded, of the feeds that jobs wait for.
  std::map<std::string, Names> keys;         ///< Of the steps for which history() can be asked.
  Report runs;  ///< The recent ones, latest first; columns of `tidemark.runs`, and `seconds`.
  std::map<std::string, JobEntry> jobs;  ///< JobBook::entries()

  /// kBeginning if there has been none.
  [[nodiscard]] Instant last_load(const std::string& step) const;
  [[nodiscard]] JobEntry job(const std::string& name) const;
};

/// `asks_sources` adds what they retain to the steps, at the price of connecting to them.
WarehouseSurvey survey(const Project& project, bool asks_sources, Progress& progress);

/// What one step did in its recent runs, latest first, with the columns of WarehouseSurvey::runs.
Report runs_of(const Project& project, const std::string& name, Progress& progress);

/// The first of a step's rejects.
Report rejects_of(const Project& project, const std::string& name, std::int64_t most,
                  Progress& progress);

/// What a job that waits for a file finds.
struct Sighting {
  bool paused = false;  ///< Then it has not looked.
  bool has_news = false;
  std::string loaded;  ///< Changes whenever the feed loads a file.
  // See FileNews.
  std::string unsettled;
  Duration settles_in{};
};

/// It waits for nothing. `seen_unsettled` is that of the look before, if its `settles_in` is over.
Sighting look_for_files(const Project& project, const std::string& job, const std::string& feed,
                        const std::string& seen_unsettled, Progress& progress);

}  // namespace tidemark
