#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "project/automation.h"
#include "serve/errand.h"

namespace tidemark::serve {

/// What is wrong with a job, from its alert until its recovery.
enum class Incident : std::uint8_t { None, Failed, Missed };

/// The course of one job: due, waiting for a file, loading, trying again, settled. It reads no
/// clock and does nothing itself; the scheduler asks what is next, and tells it how that went.
class Duty {
 public:
  /// What has to survive a restart.
  struct Memo {
    Instant settled;  ///< No run that was due until then is left to do.
    std::optional<Instant> waiting_since;
    std::string loaded;  ///< Sighting::loaded when the wait began.
    bool arrived = false;
    Incident incident = Incident::None;
    Instant alerted_at;
    Instant troubled_at = kEnd;  ///< Findings::at of the incident's latest failure.
    std::string loaded_at_miss;  ///< Sighting::loaded when a deadline was last missed.
  };

  /// What a look or a load has led to.
  enum class Turn : std::uint8_t {
    Paused,
    Waits,
    Arrived,
    Missed,
    MissedAgain,
    Done,
    Recovered,
    Retries,
    Failed,
    FailedAgain,
  };

  Duty(Job job, Instant now);

  /// After an edit of the project.
  void redefine(Job job, Instant now);
  /// Carries on from an earlier server's memo(), unless it has been at work already.
  void recall(const std::string& memo, Instant now);
  [[nodiscard]] std::string memo() const;
  /// Whether losing the changes since the memo `stored` could cost an alert, a wait or a run.
  [[nodiscard]] bool has_outgrown(const std::string& stored) const;

  /// Makes it load at once, without waiting for a file.
  void request(Instant now);
  /// After a failure, whatever its `retries`.
  void try_again_by(Instant time) { retry_at_ = std::min(retry_at_.value_or(kEnd), time); }

  /// When it next needs the scheduler; kEnd for never.
  [[nodiscard]] Instant due_at() const;
  /// Takes up what is due. True if that is to look for its file, and false if it is to load.
  bool begin(Instant now);
  [[nodiscard]] Errand look() const;
  Turn looked(const Findings& findings, Instant now);
  Turn loaded(const Findings& findings, Instant now);
  /// Ends the incident, if there is one.
  void recover();

  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] Incident incident() const { return memo_.incident; }
  [[nodiscard]] Instant troubled_at() const { return memo_.troubled_at; }
  /// After a missed deadline: whether Sighting::loaded, as it is now, shows a file more.
  [[nodiscard]] bool has_got_its_file(const std::string& loaded) const;
  /// Of its last look or load.
  [[nodiscard]] const std::vector<Failure>& last_failures() const { return last_failures_; }
  [[nodiscard]] bool is_retrying() const { return failures_ > 0; }
  /// Set while it waits for a file.
  [[nodiscard]] std::optional<Instant> deadline() const;

 private:
  Turn put_off();
  std::optional<Instant> next_look(const Sighting& sighting, Instant now);
  Turn raise(Incident incident, const Findings& findings);
  void end_load();
  void settle(Instant through);

  Job job_;
  Memo memo_;
  Instant scheduled_;  // The first run after `memo_.settled`.
  std::optional<Instant> requested_;
  std::optional<Instant> retry_at_;
  std::optional<Instant> look_at_;
  std::optional<Instant> began_;
  std::int64_t failures_ = 0;
  std::vector<Failure> last_failures_;
  std::string unsettled_;  // Sighting::unsettled of the last look.
  bool is_in_overtime_ = false;
};

/// `first`, doubled for each of the earlier `failures`, but no longer than 15 minutes or itself.
Duration back_off(Duration first, std::int64_t failures);

}  // namespace tidemark::serve
