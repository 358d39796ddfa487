#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "serve/edit_watch.h"
#include "serve/herald.h"
#include "serve/roster.h"
#include "serve/situation.h"

namespace tidemark::serve {

/// Sends one errand at a time: for whichever duty has been due for longest, or else for a survey.
/// All but run() may be called from any thread.
class Scheduler final : private Progress {
 public:
  Scheduler(const std::shared_ptr<const Edition>& edition, Log log);

  /// Until the process is interrupted.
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
  void take_up(Duty& duty, Lock& lock);
  void look(Duty& duty, Lock& lock);
  void load(Duty& duty, Lock& lock);
  [[nodiscard]] bool has_chores() const;
  void do_chores(Lock& lock);
  Findings dispatch(Errand errand, Lock& lock, std::optional<Duration> patience = std::nullopt);
  void review_survey();
  void wake();

  Log log_;
  EditWatch edits_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  bool woken_ = false;

  Roster roster_;
  Herald herald_;
  Situation now_;  // Without what the roster knows.

  bool wants_survey_ = true;
  bool is_survey_reviewed_ = true;
  bool watches_retention_ = false;
  Clock::time_point last_survey_;
  Clock::time_point next_chores_;
  std::string trouble_logged_;
};

}  // namespace tidemark::serve
