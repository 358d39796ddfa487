#include "serve/duty.h"

#include <algorithm>
#include <utility>

#include "serve/json.h"

namespace tidemark::serve {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Duty::Memo, settled, waiting_since, loaded, arrived,
                                                incident, alerted_at, troubled_at, loaded_at_miss)

namespace {

using namespace std::chrono_literals;

/// How often a paused job that is due asks whether it still is paused.
constexpr Duration kWhilePaused = 10s;
/// A file that is missing again after so long is another file, and another incident.
constexpr Duration kAnotherDay = 12h;
/// A job that runs this often would miss a run in any restart, and makes up for it in any case.
constexpr Duration kFrequent = 30s;

bool may_pass(const Failure& failure) {
  return failure.fault != Fault::Usage && failure.fault != Fault::Data;
}

std::optional<Duty::Memo> read_memo(const std::string& text) {
  const Json json = Json::parse(text, nullptr, false);
  return json.is_object() ? std::optional(json.get<Duty::Memo>()) : std::nullopt;
}

}  // namespace

Duration back_off(Duration first, std::int64_t failures) {
  const Duration longest = std::max<Duration>(first, 15min);
  for (; failures > 0 && first < longest; --failures) first *= 2;
  return std::min(first, longest);
}

Duty::Duty(Job job, Instant now) : job_(std::move(job)) { settle(now); }

void Duty::redefine(Job job, Instant now) {
  const bool is_due = scheduled_ <= now;
  const bool waits_on = job.wait && job_.wait && job.wait->feed == job_.wait->feed;
  job_ = std::move(job);
  if (!is_due) return settle(now);
  if (!waits_on) return settle(memo_.settled);
  look_at_.reset();
  unsettled_.clear();
}

void Duty::recall(const std::string& memo, Instant now) {
  const auto recalled = read_memo(memo);
  if (!recalled || began_) return;
  memo_ = *recalled;
  scheduled_ = job_.next_after(std::min(memo_.settled, now)).value_or(kEnd);
  if (!job_.wait) settle(std::min(memo_.settled, now));
}

std::string Duty::memo() const { return text_of(memo_); }

bool Duty::has_outgrown(const std::string& stored) const {
  auto old = read_memo(stored);
  if (!old) return job_.timetable || incident() != Incident::None;
  if (!job_.timetable || (!job_.wait && scheduled_ - memo_.settled < kFrequent))
    old->settled = memo_.settled;
  old->troubled_at = memo_.troubled_at;
  return text_of(*old) != memo();
}

void Duty::request(Instant now) {
  if (!requested_) requested_ = now;
}

Instant Duty::due_at() const {
  if (requested_) return *requested_;
  return retry_at_.value_or(look_at_.value_or(memo_.waiting_since.value_or(scheduled_)));
}

std::optional<Instant> Duty::deadline() const {
  if (!job_.wait || !memo_.waiting_since || memo_.arrived) return std::nullopt;
  return job_.wait->deadline(*memo_.waiting_since, job_.zone);
}

bool Duty::begin(Instant now) {
  began_ = now;
  const bool is_extra = requested_ || is_retrying();
  requested_.reset();
  retry_at_.reset();
  if (is_extra || !job_.wait || !job_.timetable || memo_.arrived) return false;
  if (!memo_.waiting_since)
    memo_.waiting_since = job_.timetable->last_between(memo_.settled, now).value_or(now);
  return true;
}

Errand Duty::look() const {
  return {.task = Errand::Task::Look,
          .names = {job_.name},
          .subject = job_.wait.value_or(WaitSpec{}).feed,
          .seen_unsettled = unsettled_};
}

Duty::Turn Duty::looked(const Findings& findings, Instant now) {
  const Sighting& sighting = findings.sighting;
  last_failures_ = findings.failures;
  unsettled_ = sighting.unsettled;
  if (sighting.paused) {
    settle(memo_.settled);
    return put_off();
  }
  if (memo_.loaded.empty()) memo_.loaded = sighting.loaded;
  // Another run may have loaded the file between two looks.
  if (sighting.has_news || (!sighting.loaded.empty() && sighting.loaded != memo_.loaded)) {
    memo_.arrived = true;
    return Turn::Arrived;
  }
  look_at_ = next_look(sighting, now);
  if (look_at_) return Turn::Waits;
  memo_.loaded_at_miss = memo_.loaded;
  settle(deadline().value_or(began_.value_or(kBeginning)));
  return raise(Incident::Missed, findings);
}

/// Nothing once the deadline has passed. A file that is there by then still gets time to settle.
std::optional<Instant> Duty::next_look(const Sighting& sighting, Instant now) {
  const Instant began = began_.value_or(kBeginning);
  const Instant last_moment = deadline().value_or(began);
  if (!sighting.unsettled.empty() && !std::exchange(is_in_overtime_, began >= last_moment))
    return ceil<std::chrono::seconds>(now + sighting.settles_in);
  if (began >= last_moment || !job_.wait || !memo_.waiting_since) return std::nullopt;
  const Duration every = job_.wait->every;
  return std::min(began + every - ((began - *memo_.waiting_since) % every), last_moment);
}

Duty::Turn Duty::loaded(const Findings& findings, Instant now) {
  if (findings.paused) return put_off();
  last_failures_ = findings.failures;
  if (std::ranges::any_of(findings.failures, may_pass) && failures_ < job_.retries) {
    retry_at_ = now + back_off(job_.retry_delay, failures_++);
    return Turn::Retries;
  }
  const bool has_file = !job_.wait || memo_.arrived || findings.changes.contains(job_.wait->feed);
  end_load();
  if (!findings.failures.empty()) return raise(Incident::Failed, findings);
  if (incident() == Incident::None || (incident() == Incident::Missed && !has_file))
    return Turn::Done;
  recover();
  return Turn::Recovered;
}

void Duty::recover() {
  memo_.incident = Incident::None;
  last_failures_.clear();
}

bool Duty::has_got_its_file(const std::string& loaded) const {
  return !memo_.loaded_at_miss.empty() && loaded != memo_.loaded_at_miss;
}

Duty::Turn Duty::put_off() {
  const Instant now = began_.value_or(kBeginning);
  failures_ = 0;
  if (scheduled_ <= now)
    retry_at_ = std::min(now + kWhilePaused, job_.next_after(now).value_or(kEnd));
  return Turn::Paused;
}

Duty::Turn Duty::raise(Incident incident, const Findings& findings) {
  const Instant now = began_.value_or(kBeginning);
  const bool missed = incident == Incident::Missed;
  memo_.troubled_at = findings.at;
  if (incident == memo_.incident && !(missed && now >= memo_.alerted_at + kAnotherDay))
    return missed ? Turn::MissedAgain : Turn::FailedAgain;
  memo_.incident = incident;
  memo_.alerted_at = now;
  return missed ? Turn::Missed : Turn::Failed;
}

void Duty::end_load() {
  failures_ = 0;
  // A run on request does not stand in for one that has yet to get its file.
  if (!job_.wait || memo_.arrived) settle(began_.value_or(kBeginning));
}

void Duty::settle(Instant through) {
  memo_.settled = through;
  memo_.waiting_since.reset();
  memo_.loaded.clear();
  memo_.arrived = false;
  unsettled_.clear();
  is_in_overtime_ = false;
  scheduled_ = job_.next_after(through).value_or(kEnd);
  look_at_.reset();
}

}  // namespace tidemark::serve
