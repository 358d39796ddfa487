#include "capture/source_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <thread>

#include "base/probe.h"
#include "model/feed_shape.h"

namespace tidemark {

using namespace std::chrono_literals;

SourceView::SourceView(const Project& project, const SourceSpec& spec,
                       const std::vector<const Step*>& feeds, std::optional<ViewTerms> terms,
                       const States& states, Instant now)
    : project_(project), spec_(spec), subscription_(project, spec, states), source_(connect(spec)) {
  std::vector<Relation> relations;
  for (const Step* feed : feeds) {
    try {
      const auto& feed_spec = std::get<FeedSpec>(feed->spec);
      relations.push_back(source_->describe(feed_spec));
      if (feed_spec.is_recorded()) enrol(*feed, relations.back());
      if (terms && feed_spec.watermark) {
        take_survey(*feed, relations.back(), states.find(feed->name.text), now);
      }
    } catch (const Error& error) {
      if (error.fault() == Fault::Interrupted || error.fault() == Fault::Outage) throw;
      failures_[feed] = std::current_exception();
    }
  }
  if (!surveys_.empty()) {
    const auto writers = lingering_writers();
    for (auto& [feed, survey] : surveys_) survey.writers = writers;
  }
  terms ? open(relations, *terms) : source_->open_view(relations);
  probe("source.view_open");
}

void SourceView::enrol(const Step& feed, Relation relation) {
  auto recorder = subscription_.recorder(*source_, feed);
  Following& following = followings_[std::get<FeedSpec>(feed.spec).capture];
  if (!following.recorder) following.recorder = std::move(recorder);
  Follower follower = subscription_.follower(feed, std::move(relation));
  following.recorder->require(follower);
  following.feeds.push_back(&feed);
  following.followers.push_back(std::move(follower));
}

void SourceView::open(const std::vector<Relation>& relations, ViewTerms terms) {
  std::function<void()> opener = [&] { source_->open_view(relations); };
  for (Following& following : followings_ | std::views::values) {
    if (following.feeds.empty()) continue;
    // Feeds that are read in another way see the view, and all feeds must see the same.
    terms.exact |= following.feeds.size() < relations.size() ||
                   std::ranges::contains(following.followers, "", &Follower::position);
    opener = [&, terms, inner = opener] {
      is_exact_ &= following.recorder->open_view(terms, inner);
    };
  }
  opener();
}

Backlog& SourceView::backlog(const Step& feed) {
  Following& following = followings_.at(std::get<FeedSpec>(feed.spec).capture);
  if (following.backlogs.empty()) {
    for (const auto& [step, follower] : std::views::zip(following.feeds, following.followers)) {
      follower.relation = relation(*step);
    }
    following.backlogs = following.recorder->read(following.followers);
  }
  return following.backlogs[std::ranges::find(following.feeds, &feed) - following.feeds.begin()];
}

const Spelling& SourceView::spelling(const Step& feed) const {
  return followings_.at(std::get<FeedSpec>(feed.spec).capture).recorder->spelling();
}

Relation SourceView::relation(const Step& feed) {
  if (const auto failure = failures_.find(&feed); failure != failures_.end()) {
    std::rethrow_exception(failure->second);
  }
  // Again, now that the table is locked against changes of its columns.
  return source_->describe(std::get<FeedSpec>(feed.spec));
}

void SourceView::take_survey(const Step& feed, Relation relation, const State* past, Instant now) {
  const auto& watermark = std::get<FeedSpec>(feed.spec).watermark;
  if (!watermark) return;
  Selection selection(project_, feed, *source_, std::move(relation), past);
  if (past != nullptr) selection.read_as(widened_by_history(*past, selection.columns()));
  const Stamp stamp(project_, *watermark, selection, spec_.zone);

  MarkRange range;
  if (stamp.is_time()) {
    // A client may stamp a row shortly before its transaction begins.
    Transactions* transactions = source_->transactions();
    const Instant settled =
        transactions == nullptr ? now : std::min(now, transactions->clock() - 1min);
    range = {.from = micros(kBeginning),
             .to = std::min(stamp.mark_of(settled) + 1, stamp.horizon(now))};
  }
  const auto highest_in = [&](MarkRange among) {
    return stamp.extreme(*source_, "max",
                         selection.from_where(source_->sql().within(stamp.at_source(), among)));
  };
  std::optional<Mark> mark;
  if (past != nullptr && past->capture.watermark.floor > range.from) {
    mark = highest_in({.from = past->capture.watermark.floor, .to = range.to});
  }
  if (!mark) mark = highest_in(range);
  surveys_.emplace(&feed, Survey{.stamp = stamp, .mark = mark.transform([&](Mark highest) {
                                   return stamp.lowest_after(highest);
                                 })});
}

/// Most transactions are short, so a moment's wait spares the next run reading rows again.
std::optional<Names> SourceView::lingering_writers() {
  Transactions* transactions = source_->transactions();
  if (transactions == nullptr) return std::nullopt;
  std::optional<Names> writers = transactions->open_writers();
  for (int looks = 0; writers && !writers->empty() && looks < 5; ++looks) {
    std::this_thread::sleep_for(5ms);
    Names open = transactions->open_writers().value_or(*writers);
    std::erase_if(open, [&](const std::string& writer) {
      return writer != Transactions::kUnnamedWriter && !std::ranges::contains(*writers, writer);
    });
    writers = std::move(open);
  }
  return writers;
}

}  // namespace tidemark
