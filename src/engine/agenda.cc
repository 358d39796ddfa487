#include "engine/agenda.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "project/graph.h"

namespace tidemark {

Agenda::Agenda(const Project& project, const std::vector<Turn>& turns)
    : awaited_(turns.size()), stages_(turns.size(), Stage::Waiting) {
  // The turns so far: of each step, of those that read it, and of each source.
  std::map<std::string, std::vector<std::size_t>> writers;
  std::map<std::string, std::vector<std::size_t>> readers;
  std::map<std::string, std::size_t> visitors;
  for (std::size_t turn = 0; turn < turns.size(); ++turn) {
    const Step& step = *turns[turn].step;
    std::vector<std::size_t>& awaited = awaited_[turn];
    awaited = writers[step.name.text];
    awaited.append_range(readers[step.name.text]);
    for (const std::string& other : touched_by(project, step)) {
      awaited.append_range(writers[other]);
      readers[other].push_back(turn);
    }
    if (const auto* feed = step.as<FeedSpec>()) {
      const auto [last, is_first] = visitors.try_emplace(feed->source.text, turn);
      if (!is_first) awaited.push_back(std::exchange(last->second, turn));
    }
    writers[step.name.text].push_back(turn);
    if (turn == 0 || !std::ranges::contains(awaited, turn - 1)) ++width_;
  }
}

std::optional<std::size_t> Agenda::take() {
  const auto has_finished = [&](std::size_t turn) { return stages_[turn] == Stage::Finished; };
  std::unique_lock lock(mutex_);
  while (!is_abandoned_ && std::ranges::contains(stages_, Stage::Waiting)) {
    for (std::size_t turn = 0; turn < stages_.size(); ++turn) {
      if (stages_[turn] == Stage::Waiting && std::ranges::all_of(awaited_[turn], has_finished)) {
        stages_[turn] = Stage::Taken;
        changed_.notify_all();  // If it was the last, the others can go.
        return turn;
      }
    }
    changed_.wait(lock);
  }
  return std::nullopt;
}

void Agenda::finish(std::size_t turn) {
  const std::scoped_lock lock(mutex_);
  stages_[turn] = Stage::Finished;
  changed_.notify_all();
}

void Agenda::abandon() {
  const std::scoped_lock lock(mutex_);
  is_abandoned_ = true;
  changed_.notify_all();
}

}  // namespace tidemark
