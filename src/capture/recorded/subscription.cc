#include "capture/recorded/subscription.h"

#include <fmt/format.h>

#include <array>

#include "project/capture_method.h"

namespace tidemark {
namespace {

constexpr std::array kMethods{Capture::Trigger, Capture::Log, Capture::Tracking};

const FeedSpec& spec_of(const Step& feed) { return std::get<FeedSpec>(feed.spec); }

/// Two projects have two warehouses. One whose warehouse is deleted finds its objects again.
std::string address_of(const WarehouseSpec& warehouse) {
  const std::string& location = warehouse.location;
  if (warehouse.system == WarehouseSpec::System::DuckDb) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(location));
  }
  return location.substr(location.rfind('@') + 1);
}

}  // namespace

Subscription::Subscription(const Project& project, const SourceSpec& spec, const States& states)
    : spec_(spec),
      states_(states),
      subscriber_(fingerprint(address_of(project.warehouse) + spec.name.text).substr(0, 10)) {
  subscriber_.insert(0, "tidemark_");
  for (const Step& step : project.steps) {
    const auto* feed = step.as<FeedSpec>();
    if (feed == nullptr || feed->source.text != spec.name.text) continue;
    if (feed->is_recorded()) feeds_.push_back(&step);
    // The name that was first used stays, wherever the warehouse moves.
    const State* state = states.find(step.name.text);
    if (state != nullptr && !state->capture.record.subscriber.empty()) {
      subscriber_ = state->capture.record.subscriber;
      was_used_ = true;
    }
  }
  if (!spec.capture_name.empty()) subscriber_ = "tidemark_" + spec.capture_name;
}

std::string Subscription::origin(const Step& feed) const {
  const FeedSpec& spec = spec_of(feed);
  return join(Names{std::string(name_of(spec.capture)), subscriber_} + spec.table, " ");
}

std::string Subscription::position(const Step& feed) const {
  const State* state = states_.find(feed.name.text);
  const bool has_one = state != nullptr && state->capture.record.origin == origin(feed);
  return has_one ? state->capture.record.position : "";
}

Follower Subscription::follower(const Step& feed, Relation relation) const {
  return {.feed = feed.name.text, .relation = std::move(relation), .position = position(feed)};
}

std::unique_ptr<Recorder> Subscription::recorder(Source& source, const Step& feed) const {
  const Capture method = spec_of(feed).capture;
  if (auto recorder = source.recorder(method, subscriber_)) return recorder;
  Names offered{"snapshot", "watermark"};
  for (const Capture other : kMethods) {
    if (source.recorder(other, subscriber_)) offered.emplace_back(name_of(other));
  }
  throw feed.name.error(
      fmt::format("source {} does not offer `capture: {}`", spec_.name.text, name_of(method)),
      fmt::format("Choose one of {}.", join(offered)));
}

Names Subscription::installation(Source& source, bool wanted) const {
  std::map<Capture, std::vector<Follower>> followers;
  for (const Step* feed : wanted ? feeds_ : std::vector<const Step*>{}) {
    std::ignore = recorder(source, *feed);
    followers[spec_of(*feed).capture].push_back(follower(*feed, source.describe(spec_of(*feed))));
  }
  Names statements;
  for (const Capture method : kMethods) {
    if (const auto offered = source.recorder(method, subscriber_)) {
      statements.append_range(offered->installation(followers[method]));
    }
  }
  const auto impatience = source.sql().impatience();
  return impatience && !statements.empty() ? Names{*impatience} + statements : statements;
}

void Subscription::acknowledge() const {
  std::map<Capture, Names> positions;
  for (const Step* feed : feeds_) {
    if (std::string at = position(*feed); !at.empty()) {
      positions[spec_of(*feed).capture].push_back(std::move(at));
    }
  }
  if (positions.empty()) return;
  const auto source = connect(spec_, Purpose::Writing);
  for (const auto& [method, reached] : positions) {
    if (const auto offered = source->recorder(method, subscriber_)) offered->acknowledge(reached);
  }
}

std::map<const Step*, Retained> Subscription::retained() const {
  std::map<const Step*, Retained> figures;
  if (feeds_.empty()) return figures;
  const auto source = connect(spec_);
  for (const Step* feed : feeds_)
    figures[feed] = recorder(*source, *feed)->retained(position(*feed));
  return figures;
}

}  // namespace tidemark
