#include "serve/web/flow.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace tidemark::serve {
namespace {

constexpr int kGapAcross = 56;
constexpr int kGapDown = 16;
constexpr int kLaneHeight = 4;

using Indexes = std::vector<std::size_t>;

/// A box, or the lane by which a box's edges cross a column.
struct Slot {
  std::size_t column = 0;
  int height = Flow::kBoxHeight;
  Indexes before;
  Indexes after;
  int middle = 0;

  [[nodiscard]] int left() const {
    return static_cast<int>(column) * (Flow::kBoxWidth + kGapAcross);
  }
};

/// Each box stands one column beyond its furthest input; one with no input, just before its uses.
std::vector<Slot> slots_in_columns(const std::vector<Indexes>& inputs) {
  std::vector<Slot> slots(inputs.size());
  for (bool moved = true; std::exchange(moved, false);) {
    for (std::size_t box = 0; box < inputs.size(); ++box) {
      for (const std::size_t input : inputs[box]) {
        moved |= slots[box].column <= slots[input].column;
        slots[box].column = std::max(slots[box].column, slots[input].column + 1);
      }
    }
  }
  std::map<std::size_t, std::size_t> first_use;
  for (std::size_t box = 0; box < inputs.size(); ++box) {
    for (const std::size_t input : inputs[box]) {
      std::size_t& column = first_use.try_emplace(input, slots[box].column).first->second;
      column = std::min(column, slots[box].column);
    }
  }
  for (const auto& [box, column] : first_use) {
    if (inputs[box].empty()) slots[box].column = column - 1;
  }
  return slots;
}

class Layout {
 public:
  explicit Layout(const std::vector<Indexes>& inputs) : slots_(slots_in_columns(inputs)) {}

  /// The slots that an edge passes through, its ends included.
  Indexes route(std::size_t from, std::size_t to) {
    Indexes route{from};
    for (std::size_t column = slots_[from].column + 1; column < slots_[to].column; ++column) {
      const auto [lane, is_new] = lanes_.try_emplace({from, column}, slots_.size());
      if (is_new) slots_.push_back({.column = column, .height = kLaneHeight});
      route.push_back(lane->second);
    }
    route.push_back(to);
    for (const auto [left, right] : route | std::views::pairwise) {
      slots_[left].after.push_back(right);
      slots_[right].before.push_back(left);
    }
    return route;
  }

  /// Sorts each column by where its neighbours are, to and fro, which undoes most crossings.
  void untangle() {
    std::map<std::size_t, Indexes> columns;
    for (std::size_t slot = 0; slot < slots_.size(); ++slot)
      columns[slots_[slot].column].push_back(slot);
    for (const auto& [number, column] : columns) stack(column);
    for (int round = 0; round < 3; ++round) {
      for (auto& [number, column] : columns | std::views::reverse) sort(column, &Slot::after);
      for (auto& [number, column] : columns) sort(column, &Slot::before);
    }
  }

  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }

 private:
  void sort(Indexes& column, Indexes Slot::* side) {
    std::ranges::stable_sort(column, {}, [&](std::size_t slot) {
      const Indexes& neighbours = slots_[slot].*side;
      int sum = 0;
      for (const std::size_t other : neighbours) sum += slots_[other].middle;
      return neighbours.empty() ? slots_[slot].middle : sum / static_cast<int>(neighbours.size());
    });
    stack(column);
  }

  /// Around zero.
  void stack(const Indexes& column) {
    int top = 0;
    for (const std::size_t slot : column) {
      slots_[slot].middle = top + (slots_[slot].height / 2);
      top += slots_[slot].height + kGapDown;
    }
    for (const std::size_t slot : column) slots_[slot].middle -= (top - kGapDown) / 2;
  }

  std::vector<Slot> slots_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> lanes_;
};

}  // namespace

Flow::Flow(const std::vector<Indexes>& inputs) {
  Layout layout(inputs);
  std::vector<Indexes> routes;
  for (std::size_t box = 0; box < inputs.size(); ++box) {
    for (const std::size_t input : inputs[box]) routes.push_back(layout.route(input, box));
  }
  layout.untangle();

  const std::vector<Slot>& slots = layout.slots();
  for (const Slot& slot : slots) {
    width = std::max(width, slot.left() + kBoxWidth);
    height = std::max(height, (2 * slot.middle) + slot.height);
  }
  const auto y_of = [&](const Slot& slot) { return slot.middle + (height / 2); };
  for (const Slot& slot : slots | std::views::take(inputs.size()))
    boxes.push_back({.x = slot.left(), .y = y_of(slot) - (kBoxHeight / 2)});
  for (const Indexes& route : routes) {
    std::string path;
    for (const auto [left, right] : route | std::views::pairwise) {
      const int x = slots[left].left() + kBoxWidth;
      path +=
          fmt::format("{0}{1} {2}C{3} {2} {3} {4} {5} {4}", path.empty() ? 'M' : 'L', x,
                      y_of(slots[left]), x + (kGapAcross / 2), y_of(slots[right]), x + kGapAcross);
    }
    edges.push_back({.from = route.front(), .to = route.back(), .path = path});
  }
}

}  // namespace tidemark::serve
