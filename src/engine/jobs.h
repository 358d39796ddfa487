#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "engine/reports.h"
#include "warehouse/warehouse.h"

namespace tidemark {

/// What the warehouse remembers of a job.
struct JobEntry {
  bool paused = false;
  std::string memo;  ///< Where the server stands with it, in the server's own terms.
};

/// The warehouse's record of jobs. It writes in the caller's transaction, once the ledger is
/// prepared.
class JobBook {
 public:
  explicit JobBook(Warehouse& db);

  [[nodiscard]] JobEntry entry(const std::string& job) const;
  /// By their names in small letters.
  [[nodiscard]] const std::map<std::string, JobEntry>& entries() const { return entries_; }

  void set_paused(const std::string& job, bool paused);
  void set_memo(const std::string& job, const std::string& memo);

 private:
  void update(const std::string& job, const std::string& assignment);

  Warehouse& db_;
  bool exists_;
  std::map<std::string, JobEntry> entries_;
};

/// The steps of a job, or one step. Any other name is a usage error.
Names steps_meant_by(const Project& project, const std::string& name);

/// `progress` hears of each that is left out.
Names without_paused_jobs(const Project& project, Names names, Warehouse& db, Progress& progress);

/// Stores these memos, by job.
void remember(const Project& project, const std::map<std::string, std::string>& memos,
              Progress& progress);

/// A row for each of the next `count` runs of each job, soonest first.
Report coming_runs(const Project& project, Instant after, std::int64_t count);

}  // namespace tidemark
