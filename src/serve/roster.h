#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "project/graph.h"
#include "serve/duty.h"

namespace tidemark::serve {

/// All that the server has to do: a duty for each job, one for pushed rows, and one for the steps
/// that somebody has asked for. Like a Duty, it starts nothing itself. For one thread at a time.
class Roster {
 public:
  using Memos = std::map<std::string, std::string>;

  Roster(std::shared_ptr<const Edition> edition, Instant now);

  /// After an edit. References to duties do not survive it.
  void adopt(std::shared_ptr<const Edition> edition, Instant now);
  [[nodiscard]] const std::vector<Duty>& jobs() const { return jobs_; }

  // An unknown name is a usage error.

  /// A job or a step; everything, if `name` is empty.
  void request_run(const std::string& name, Instant now);
  void request_intake(const std::string& feed, Instant now);

  /// The duty that has been due for longest, or will be due first.
  Duty& most_due();
  /// What it is to load now. Follow it with loaded().
  Errand load_of(const Duty& duty);
  Duty::Turn loaded(Duty& duty, const Findings& findings, Instant now);

  /// Catches up with what an earlier server and other runs have done. Call it between loads.
  /// Returns the jobs that have thereby recovered.
  std::vector<Job> review(const WarehouseSurvey& survey, Instant now);
  /// Whether it waits for something that only a survey would show.
  [[nodiscard]] bool awaits_news() const;

  /// See Situation::failures.
  [[nodiscard]] std::vector<Failure> unrecorded_failures() const;

  [[nodiscard]] Memos unsaved_memos() const;
  void note_saved(const Memos& memos);

 private:
  [[nodiscard]] const Project& project() const { return edition_->project; }
  [[nodiscard]] Names feeds_with_stranded_pushes() const;
  void recall(Duty& duty, const WarehouseSurvey& survey, Instant now);
  void resume_intake(const WarehouseSurvey& survey, Instant now);

  std::shared_ptr<const Edition> edition_;
  std::vector<Duty> jobs_;
  Duty intake_;
  StepNames pushed_;
  StepNames pushed_in_hand_;
  Duty by_hand_;
  StepNames ordered_;
  Memos saved_memos_;  // Of the duties that a survey has covered.
};

}  // namespace tidemark::serve
