#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "project/graph.h"
#include "serve/courier.h"
#include "serve/duty.h"
#include "serve/log.h"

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
  std::vector<Duty> duties;
  std::map<std::string, std::string> errors;  ///< Of each job's last try, if that failed.
  std::optional<Activity> activity;
  std::map<std::string, bool> pauses;  ///< Asked for, and not yet stored.
  WarehouseSurvey survey;
  std::optional<Instant> surveyed_at;
  std::string trouble;  ///< Why the survey is not newer.
};

/// Sends one errand at a time: whichever job or request has been due for longest.
/// All but run() may be called from any thread.
class Scheduler final : private Progress {
 public:
  Scheduler(std::shared_ptr<const Edition> edition, Log log);

  /// Until the process is interrupted. It also follows edits of the project file.
  void run();

  [[nodiscard]] std::shared_ptr<const Edition> edition() const;
  /// With a fresh survey if that can be had within a moment, and otherwise with the last one.
  Situation situation();
  /// From now on, surveys include what the sources retain.
  void watch_retention();

  // An unknown name is a usage error.

  /// A job or a step; everything, if `name` is empty.
  void request_run(const std::string& name);
  void request_pause(const std::string& name, bool paused);
  /// Rows are waiting in the inbox of that feed.
  void request_intake(const std::string& feed);

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Clock = std::chrono::steady_clock;

  void step_began(const std::string& name) override;
  void rows_read(std::int64_t count) override;
  void notice(const std::string& message) override;

  // These are called with the lock held. Those that are given it release it while they wait.
  void follow_edits(Lock& lock);
  void adopt(std::shared_ptr<const Edition> edition);
  Duty& most_due();
  void take_up(Duty& duty, Lock& lock);
  void look(Duty& duty, Lock& lock);
  void load(Duty& duty, Lock& lock);
  void do_chores(Lock& lock);
  Findings dispatch(Errand errand, Lock& lock, std::optional<Duration> patience = std::nullopt);
  void take_survey(WarehouseSurvey survey);
  [[nodiscard]] std::map<std::string, std::string> unsaved_memos() const;
  void alert(const Job& job, const Alert& alert);
  void wake();

  Log log_;
  Courier courier_{log_};
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  bool woken_ = false;

  Situation now_;
  // Two duties that no project declares, each with the steps that it has been asked for.
  Duty intake_;
  StepNames pushed_;
  Duty by_hand_;
  StepNames ordered_;

  std::map<std::string, std::string> stored_memos_;  // Of the jobs that a survey has covered.
  bool wants_survey_ = true;
  bool watches_retention_ = false;
  Clock::time_point last_survey_;
  Clock::time_point next_chores_;
  std::string text_seen_;
  std::string text_judged_;
};

}  // namespace tidemark::serve
