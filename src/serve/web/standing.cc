#include "serve/web/standing.h"

#include <algorithm>

#include "base/probed_clock.h"

namespace tidemark::serve {
namespace {

template <typename Value>
std::optional<Value> value_in(const std::map<std::string, Value>& values, const std::string& name) {
  const auto found = values.find(name);
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

std::string state_of(const Situation& situation, const Duty& duty) {
  const std::string& name = duty.job().name;
  const bool was_paused = situation.survey.job(name).paused;
  if (value_in(situation.pauses, name).value_or(was_paused)) return "paused";
  if (duty.deadline()) return "waiting";
  if (situation.activity && situation.activity->job == name) return "running";
  if (duty.is_retrying()) return "retrying";
  if (duty.incident() == Incident::None)
    return duty.due_at() <= schedule_time() ? "queued" : "ready";
  return duty.incident() == Incident::Failed ? "failed" : "missed";
}

}  // namespace

Cell Record::operator[](std::string_view column) const {
  const auto index = columns_ == nullptr ? std::nullopt : find_name(*columns_, column);
  return index ? row_->at(*index) : Cell{};
}

std::optional<Instant> instant_in(const Cell& cell) {
  return parse_time(cell.text).transform([](const WrittenTime& time) { return time.instant({}); });
}

StepStanding standing_of(const Situation& situation, const Step& step) {
  const std::string& name = step.name.text;
  const Report& steps = situation.survey.steps;
  StepStanding standing{
      .step = &step, .state = "unknown", .loaded_at = value_in(situation.survey.loaded_at, name)};
  const auto row = std::ranges::find_if(
      steps.rows, [&](const Row& each) { return same_name(each.front().text, name); });
  if (row != steps.rows.end()) {
    standing.status = Record(steps, *row);
    standing.state = standing.status["status"].text;
  }
  if (situation.activity && situation.activity->step == name) standing.state = "running";
  if (value_in(situation.pauses, name) == true) standing.state = "paused";
  return standing;
}

JobStanding standing_of(const Situation& situation, const Duty& duty) {
  return {.duty = &duty, .state = state_of(situation, duty)};
}

}  // namespace tidemark::serve
