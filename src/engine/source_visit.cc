#include "engine/source_visit.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/interrupt.h"
#include "base/probe.h"

namespace tidemark {

SourceVisit::SourceVisit(const Project& project, const SourceSpec& source, const Schedule& schedule,
                         const Standings& standings, Visitors& visitors)
    : project_(project),
      source_(source),
      schedule_(schedule),
      standings_(standings),
      visitors_(visitors) {
  for (const Turn& turn : schedule.turns) {
    const auto* feed = turn.step->as<FeedSpec>();
    if (feed == nullptr || feed->source.text != source.name.text) continue;
    last_turn_ = &turn;
    if (!standings.is_paused(turn.step->name.text) && !std::ranges::contains(feeds_, turn.step))
      feeds_.push_back(turn.step);
  }
}

SourceView& SourceVisit::view() {
  if (view_) return *view_;
  if (unreachable_) throw Error(*unreachable_);
  for (bool alone = false;; alone = true) {
    try {
      return open(alone);
    } catch (const Error& error) {
      const bool may_be_crowded = pass_ && pass_->had_company();
      leave();
      throw_if_interrupted();
      if (may_be_crowded && !alone && !schedule_.orders.rehearsal) continue;
      unreachable_ = error;
      throw;
    }
  }
}

SourceView& SourceVisit::open(bool alone) {
  const bool rehearses = schedule_.orders.rehearsal;
  const States* real = schedule_.shapes_only;
  std::optional<ViewTerms> terms;
  if (real == nullptr) terms = {.exact = rehearses || needs_exact_view_, .may_repair = !rehearses};
  pass_.emplace(visitors_, alone);
  SourceView& view = view_.emplace(project_, source_, feeds_, terms,
                                   real == nullptr ? standings_ : *real, schedule_.orders.now);
  was_reached_ = true;
  return view;
}

void SourceVisit::leave() {
  view_.reset();
  pass_.reset();
}

void SourceVisit::end_turn(const Turn& turn) {
  if (&turn == last_turn_) leave();
}

void SourceVisit::insist_on_exactness() {
  needs_exact_view_ = true;
  leave();
}

bool SourceVisit::outlast(const Error& outage, int failures, Progress& progress) {
  constexpr int kMostRetries = 4;
  was_reached_ &= failures <= kMostRetries;
  if (!was_reached_) return false;
  progress.notice(split(outage.what(), '\n').front() + "; trying again");
  leave();
  std::this_thread::sleep_for(std::chrono::milliseconds{125 << failures});
  unreachable_.reset();
  return true;
}

/// What is not acknowledged now is acknowledged by the next run, so a failure only costs space.
void SourceVisit::acknowledge(Progress& progress) const {
  if (!was_reached_) return;
  const Subscription subscription(project_, source_, standings_);
  if (subscription.feeds().empty()) return;
  try {
    probe("source.before_acknowledge");
    subscription.acknowledge();
  } catch (const Error& error) {
    throw_if_interrupted();
    progress.step_began(source_.name.text);
    progress.notice(fmt::format("it keeps the changes that were loaded: {}", error.what()));
  }
}

}  // namespace tidemark
