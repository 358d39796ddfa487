// What `notify` is told. The messages of errors may quote rows, so no alert repeats one.
#pragma once

#include <string>
#include <vector>

#include "project/automation.h"
#include "serve/errand.h"

namespace tidemark::serve {

struct Alert {
  std::string event;  ///< failed, missed or recovered.
  std::string job;
  std::string headline;
  std::string advice;
};

Alert failed_alert(const Job& job, const std::vector<Failure>& failures);
/// `unreachable` if the last look for the file failed.
Alert missed_alert(const Project& project, const Job& job, const std::string& feed,
                   Instant deadline, bool unreachable);
Alert recovered_alert(const Job& job);

}  // namespace tidemark::serve
