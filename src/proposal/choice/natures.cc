#include "proposal/choice/natures.h"

#include <algorithm>
#include <ranges>

#include "proposal/vocabulary.h"

namespace tidemark::proposal {
namespace {

using enum Meaning;

bool could_be_line(const Table& table) {
  if (names_line(table.noun)) return true;
  if (names_thing(table.noun) || table.has({Label, Moment})) return false;
  return table.has_measures() && !(names_event(table.noun) && table.has({Creation}));
}

bool is_mostly_text(const Table& table) {
  const auto is_text = [](const TableColumn& column) {
    return column.meaning != Identifier && column.type.is(Kind::Text);
  };
  return 2 * std::ranges::count_if(table.columns, is_text) >
         std::ssize(table.columns) - std::ssize(table.meaning({Identifier}));
}

}  // namespace

Natures::Natures(const Schema& schema) : schema_(schema), entries_(schema.size()) {
  for (const Table& table : schema) {
    for (const Link& link : table.links) {
      if (&schema[link.target] != &table && table.obstacle.empty())
        entries_[link.target].referrers.push_back(&table);
    }
  }
  auto tables = std::views::zip(schema, entries_) | std::views::filter([](const auto& pair) {
                  return std::get<0>(pair).obstacle.empty();
                });
  for (auto [table, own] : tables) {
    if (is_event(table)) own.nature = Nature::Event;
  }
  // A line may have lines of its own.
  for (bool found = true; std::exchange(found, false);) {
    for (auto [table, own] : tables) {
      if (own.header != nullptr || !could_be_line(table)) continue;
      own.header = find_header(table);
      if (own.header == nullptr) continue;
      own.nature = Nature::Line;
      found = true;
    }
  }
  for (auto [table, own] : tables) {
    if (own.nature == Nature::Thing) own.nature = timeless_nature(table);
  }
}

/// No single sign is certain: customers have dates, and orders are referred to. So they are
/// weighed.
bool Natures::is_event(const Table& table) const {
  constexpr int kEnough = 2;
  if (!table.has({Moment, Creation})) return false;
  int weight = table.has({Moment}) ? 2 : 0;
  if (names_event(table.noun)) weight += 4;
  if (table.has_measures()) weight += 1;
  if (!table.links.empty()) weight += 1;
  if (names_thing(table.noun)) weight -= 4;
  if (table.has({Label})) weight -= 2;
  if (is_referred_to(table)) {
    weight -= is_mostly_text(table) ? 2 : 1;
  } else if (table.has_measures() || table.links.size() >= 2) {
    weight += 1;
  }
  return weight >= kEnough;
}

const Link* Natures::find_header(const Table& table) const {
  const auto closeness = [&](const Link& link) {
    const Table& target = schema_[link.target];
    if (!happens(target) || is_within(target, table)) return 0;
    if (table.noun.starts_with(target.noun)) return 3;
    return contains(table.key, link.columns.front()) ? 2 : 1;
  };
  const auto best = std::ranges::max_element(table.links, {}, closeness);
  return best == table.links.end() || closeness(*best) == 0 ? nullptr : &*best;
}

bool Natures::is_within(const Table& part, const Table& whole) const {
  const Link* header = header_of(part);
  return &part == &whole || (header != nullptr && is_within(schema_[header->target], whole));
}

bool Natures::has_lines(const Table& table) const {
  return std::ranges::any_of(entry(table).referrers,
                             [&](const Table* other) { return is_within(*other, table); });
}

Nature Natures::timeless_nature(const Table& table) const {
  if (table.links.empty() || names_thing(table.noun) || table.has({Label})) return Nature::Thing;
  const bool joins = table.links.size() >= 2;
  if (!is_referred_to(table)) {
    if (table.has_measures() && (joins || names_event(table.noun) || names_line(table.noun)))
      return Nature::Level;
    return joins ? Nature::Bridge : Nature::Thing;
  }
  const bool only_leads = joins && !table.has({Detail, Moment}) && !table.has_measures() &&
                          std::ranges::all_of(entry(table).referrers,
                                              [&](const Table* other) { return happens(*other); });
  return only_leads ? Nature::Junction : Nature::Thing;
}

std::string event_time(const Table& table) {
  const Names times = table.meaning({Moment, Creation});
  const auto best = std::ranges::min_element(times, {}, [&](const std::string& name) {
    return rank_as_event_time(*table.column(name), table.noun);
  });
  return best == times.end() ? "" : *best;
}

}  // namespace tidemark::proposal
