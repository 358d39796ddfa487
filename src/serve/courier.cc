#include "serve/courier.h"

#include <fmt/format.h>

#include <set>

#include "serve/duty.h"

namespace tidemark::serve {
namespace {

using namespace std::chrono_literals;

constexpr int kMostTries = 105;

}  // namespace

Courier::Courier(Log log)
    : log_(std::move(log)), thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Courier::post(Letter letter) {
  const std::scoped_lock lock(mutex_);
  parcels_.push_back({.letter = std::move(letter)});
  posted_.notify_one();
}

std::list<Courier::Parcel>::iterator Courier::first_ready() {
  std::set<std::string> seen;
  return std::ranges::find_if(parcels_, [&](const Parcel& parcel) {
    return seen.insert(parcel.letter.address).second &&
           parcel.not_before <= std::chrono::steady_clock::now();
  });
}

bool Courier::is_done_after_a_try(Parcel& parcel, const std::stop_token& stop) const {
  const Letter& letter = parcel.letter;
  try {
    deliver(letter, stop);
    log_({.kind = "alerted",
          .subject = letter.alert.job,
          .message = fmt::format("told {} that {}", letter.addressee(), letter.alert.headline)});
    return true;
  } catch (const Error& error) {
    parcel.not_before = std::chrono::steady_clock::now() + back_off(1s, parcel.failures);
    const bool gives_up = ++parcel.failures == kMostTries;
    log_({.level = Event::Level::Error,
          .kind = "undelivered",
          .subject = letter.alert.job,
          .message = fmt::format("cannot alert {}: {}; {}", letter.addressee(), error.what(),
                                 gives_up ? "giving up" : "it will be tried again")});
    return gives_up;
  }
}

void Courier::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    if (!posted_.wait_for(lock, stop, 1s, [&] { return first_ready() != parcels_.end(); }))
      continue;
    const auto parcel = first_ready();
    lock.unlock();
    const bool is_done = is_done_after_a_try(*parcel, stop);
    lock.lock();
    if (is_done) parcels_.erase(parcel);
  }
}

}  // namespace tidemark::serve
