#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "capture/files/inbox.h"
#include "serve/scheduler.h"
#include "serve/web/http.h"

namespace tidemark::serve {

struct Receipt {
  std::int64_t rows = 0;
  std::int64_t rejected = 0;
  bool is_repeat = false;
};

/// Takes pushed rows into the inbox, on many threads at once, and has them loaded.
class Intake {
 public:
  /// Has whatever an earlier server left in the inbox loaded.
  explicit Intake(Scheduler& scheduler);

  /// The rows are durable when it returns. If it throws a Refusal, nothing was kept.
  Receipt receive(const std::string& feed, const HttpRequest& request);

 private:
  /// False if it had been stored before.
  bool store(const Project& project, const std::string& feed, Push push, const LocalFile& body);
  bool tidy(const Project& project, const std::string& feed);

  Scheduler& scheduler_;
  std::mutex mutex_;
  Instant last_received_;
  std::map<std::string, Instant> tidied_at_;  // By feed.
};

}  // namespace tidemark::serve
