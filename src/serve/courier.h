#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "serve/delivery.h"
#include "serve/log.h"

namespace tidemark::serve {

/// Delivers alerts on a thread of its own, so that a slow mail server holds up no load. What
/// cannot be delivered is tried again for a day, and each address gets its letters in order.
class Courier {
 public:
  explicit Courier(Log log);

  void post(Letter letter);

 private:
  struct Parcel {
    Letter letter;
    std::int64_t failures = 0;
    std::chrono::steady_clock::time_point not_before;
  };

  void work(const std::stop_token& stop);
  std::list<Parcel>::iterator first_ready();
  bool is_done_after_a_try(Parcel& parcel, const std::stop_token& stop) const;

  Log log_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::list<Parcel> parcels_;
  std::jthread thread_;
};

}  // namespace tidemark::serve
