#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "serve/log.h"
#include "serve/outbox.h"

namespace tidemark::serve {

/// Delivers alerts on a thread of its own, so that a slow mail server holds up no load. What
/// cannot be delivered is tried again for a day, by the next server too, and each address gets
/// its alerts in order.
class Courier {
 public:
  Courier(std::shared_ptr<const Edition> edition, Log log);

  /// Alerts that wait go by this project's `mail`, and only to addresses that it still lists.
  void adopt(std::shared_ptr<const Edition> edition);
  void post(const Alert& alert, const Names& addresses);

 private:
  struct Parcel {
    Posting posting;
    std::int64_t failures = 0;
    std::chrono::steady_clock::time_point not_before;
  };

  void work(const std::stop_token& stop);
  std::list<Parcel>::iterator first_ready();
  bool is_done_after_a_try(Parcel& parcel, const Project& project) const;

  Log log_;
  Outbox outbox_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::shared_ptr<const Edition> edition_;
  std::list<Parcel> parcels_;
  std::jthread thread_;
};

}  // namespace tidemark::serve
