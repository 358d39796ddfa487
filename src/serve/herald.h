#pragma once

#include <memory>
#include <string>

#include "serve/courier.h"
#include "serve/duty.h"
#include "serve/log.h"

namespace tidemark::serve {

/// Tells what has come of a duty: in the log, and as an alert where an incident begins or ends.
class Herald {
 public:
  Herald(std::shared_ptr<const Edition> edition, Log log);

  void adopt(std::shared_ptr<const Edition> edition);

  /// `deadline` is that of the wait to which the look belonged.
  void tell_of_look(const Duty& duty, Duty::Turn turn, const Findings& findings, Instant deadline);
  void tell_of_load(const Duty& duty, Duty::Turn turn, const Findings& findings, Duration took);
  /// Another run has done the job's work.
  void tell_of_mending(const Job& job);

 private:
  std::shared_ptr<const Edition> edition_;
  Log log_;
  Courier courier_;
};

}  // namespace tidemark::serve
