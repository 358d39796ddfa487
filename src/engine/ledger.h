#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "engine/outcome.h"
#include "model/work.h"

namespace tidemark {

inline constexpr std::string_view kUndone = "undone";

/// Where each step stands, as the warehouse has it or as a rehearsal imagines it.
class Standings final : public States {
 public:
  struct Task {
    std::string name;  ///< As stored.
    std::string kind;
    bool paused = false;
    bool failed = false;
    std::optional<State> state;
  };

  [[nodiscard]] const State* find(const std::string& step) const override;
  /// Null for a step that the warehouse has never heard of.
  [[nodiscard]] const Task* task(const std::string& step) const;
  [[nodiscard]] bool is_paused(const std::string& step) const;
  [[nodiscard]] Names names() const;
  Task& operator[](const std::string& step) { return tasks_[fold_case(step)]; }
  /// Gives the step an empty task, unless it has one. Once all have one, threads may change a
  /// step's task while others read those of other steps.
  void enter(const std::string& step) { tasks_.try_emplace(fold_case(step), Task{.name = step}); }

 private:
  std::map<std::string, Task> tasks_;
};

/// As they are stored; none if there is no warehouse yet.
Standings standings_of(const Project& project, Progress& progress);

/// The warehouse's record of steps and runs. Its methods write in the caller's transaction. The
/// record of a step that did nothing waits for the end of the run.
class Ledger {
 public:
  /// A warehouse that is not set up has an empty record.
  Ledger(Warehouse& db, const Project& project);

  Standings standings;

  /// Sets the warehouse up, unless it is.
  void prepare();
  [[nodiscard]] bool is_prepared() const { return prepared_; }

  [[nodiscard]] std::int64_t next_run() const { return last_run_ + 1; }
  [[nodiscard]] Instant last_run_at() const { return last_run_at_; }
  /// The steps that the warehouse has, and the project no longer: their names and kinds.
  [[nodiscard]] std::vector<Step> left_over() const;
  /// The run time: `wanted`, which must lie between the last run's and the clock's, or the clock's.
  [[nodiscard]] Instant run_time(std::optional<Instant> wanted) const;

  void begin_run(const std::string& command, Instant now);
  /// With a `state` if the step has got somewhere. Update `standings` once this is committed.
  /// `db` is the warehouse or a sibling of it, and several threads may record at once.
  void record(Warehouse& db, const Outcome& outcome, const State* state);
  void end_run(const Outcomes& outcomes, bool interrupted);

  void mark_undone(std::int64_t first_run);
  void set_paused(const Step& step, bool paused);

 private:
  /// What is recorded of a step in this run. Rows are SQL, and empty when there is none to store.
  struct Entry {
    std::string step_row;
    std::string task_row;
    std::string state = "NULL";
    Names task_names;  ///< Under which its task may be stored.
    bool is_stored = false;
  };

  struct Run {
    std::string opening;  ///< The columns of `runs` up to `started_at`.
    bool is_stored = false;
    bool is_frugal = false;  ///< The warehouse writes slowly, and has no siblings.
    std::map<std::string, Entry> entries;
  };

  [[nodiscard]] std::string task_row(const Outcome& outcome, const State* state) const;
  void store_run(std::string_view closing);
  void store_entries(Warehouse& db, const std::optional<std::string>& only);

  void prune();

  Warehouse& db_;
  const Project& project_;
  bool prepared_ = false;
  std::int64_t last_run_ = 0;
  Instant last_run_at_ = kBeginning;
  bool unfinished_run_ = false;
  bool has_undone_ = false;
  Run run_;
  std::mutex recording_;
};

}  // namespace tidemark
