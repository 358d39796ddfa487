#include "serve/courier.h"

#include <fmt/format.h>

#include <set>

#include "base/interrupt.h"
#include "serve/delivery.h"
#include "serve/duty.h"

namespace tidemark::serve {
namespace {

using namespace std::chrono_literals;
using Level = Event::Level;

constexpr Duration kPatience = 24h;

std::optional<Letter> letter_for(const Posting& posting, const Project& project) {
  for (const Job& job : project.automation->jobs) {
    for (const std::string& address : job.notify) {
      if (fingerprint(address) != posting.address_print) continue;
      return Letter{.alert = posting.alert,
                    .project = project.folder.filename(),
                    .at = posting.at,
                    .address = address,
                    .mail = project.automation->mail};
    }
  }
  return std::nullopt;
}

}  // namespace

Courier::Courier(std::shared_ptr<const Edition> edition, Log log)
    : log_(std::move(log)), outbox_(edition->project), edition_(std::move(edition)) {
  for (Posting& posting : outbox_.waiting()) parcels_.push_back({.posting = std::move(posting)});
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void Courier::adopt(std::shared_ptr<const Edition> edition) {
  const std::scoped_lock lock(mutex_);
  edition_ = std::move(edition);
}

void Courier::post(const Alert& alert, const Names& addresses) {
  for (const std::string& address : addresses) {
    Posting posting{.alert = alert, .at = clock_now(), .address_print = fingerprint(address)};
    try {
      outbox_.add(posting);
    } catch (const std::exception& error) {
      // A full disk is the very thing that somebody has to hear of.
      log_({.level = Level::Warning,
            .kind = "unkept",
            .subject = alert.job,
            .message = fmt::format("the alert would not survive a restart: {}", error.what())});
    }
    const std::scoped_lock lock(mutex_);
    parcels_.push_back({.posting = std::move(posting)});
    posted_.notify_one();
  }
}

std::list<Courier::Parcel>::iterator Courier::first_ready() {
  std::set<std::string> seen;
  return std::ranges::find_if(parcels_, [&](const Parcel& parcel) {
    return seen.insert(parcel.posting.address_print).second &&
           parcel.not_before <= std::chrono::steady_clock::now();
  });
}

bool Courier::is_done_after_a_try(Parcel& parcel, const Project& project) const {
  const Alert& alert = parcel.posting.alert;
  const auto fail = [&](const std::string& message) {
    log_({.level = Level::Error, .kind = "undelivered", .subject = alert.job, .message = message});
  };
  const auto letter = letter_for(parcel.posting, project);
  if (!letter) {
    fail(fmt::format("an address has left `notify`, and is not told that {}", alert.headline));
    return true;
  }
  try {
    deliver(*letter, interruption());
    log_({.kind = "alerted",
          .subject = alert.job,
          .message = fmt::format("told {} that {}", letter->addressee(), alert.headline)});
    return true;
  } catch (const Error& error) {
    if (interruption().stop_requested()) return false;
    parcel.not_before = std::chrono::steady_clock::now() + back_off(1s, parcel.failures++);
    const bool gives_up = clock_now() > letter->at + kPatience;
    fail(fmt::format("cannot alert {}: {}; {}", letter->addressee(), error.what(),
                     gives_up ? "giving up" : "it will be tried again"));
    return gives_up;
  }
}

void Courier::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested() && !interruption().stop_requested()) {
    if (!posted_.wait_for(lock, stop, 1s, [&] { return first_ready() != parcels_.end(); }))
      continue;
    const auto parcel = first_ready();
    const auto edition = edition_;
    lock.unlock();
    const bool is_done = is_done_after_a_try(*parcel, edition->project);
    if (is_done) outbox_.remove(parcel->posting);
    lock.lock();
    if (is_done) parcels_.erase(parcel);
  }
}

}  // namespace tidemark::serve
