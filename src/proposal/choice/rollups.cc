#include <fmt/format.h>

#include <algorithm>

#include "proposal/choice/draft.h"
#include "proposal/vocabulary.h"

namespace tidemark::proposal {
namespace {

constexpr std::size_t kMostGroups = 2;

struct Group {
  std::string owner;  ///< As `by` names a dimension, with the dot. Empty for the fact itself.
  std::string column;
  std::size_t rank = 0;
};

/// The best column of the fact and of each of its dimensions, best first.
std::vector<Group> groups_for(Draft& draft, const Fact& fact) {
  std::vector<Group> groups;
  const auto consider = [&](const std::string& step, const std::string& owner) {
    std::optional<Group> best;
    for (const std::string& column : draft.groups[step]) {
      const auto rank = rank_as_group(column);
      if (rank && (!best || *rank < best->rank))
        best = {.owner = owner, .column = column, .rank = *rank};
    }
    if (best) groups.push_back(*best);
  };
  consider(fact.name, "");
  for (const DimensionRole& role : fact.roles) {
    const bool is_only =
        std::ranges::count(fact.roles, role.dimension, &DimensionRole::dimension) == 1;
    consider(role.dimension, (is_only ? role.dimension : role.surrogate_key) + ".");
  }
  std::ranges::stable_sort(groups, {}, &Group::rank);
  return groups;
}

/// Sums of different currencies would mean nothing.
Names currencies_of(Draft& draft, const Fact& fact) {
  Names columns = draft.groups[fact.name];
  for (const DimensionRole& role : fact.roles) columns.push_back(role.surrogate_key);
  std::erase_if(columns, [](const std::string& name) { return !names_currency(name); });
  return columns;
}

}  // namespace

void add_rollup(Draft& draft, const Table& table, const Fact& fact, const Names& sums) {
  MonthlyRollup rollup{.name = draft.name_step(table, "by_month"),
                       .from = fact.name,
                       .by = sums.empty() ? Names{} : currencies_of(draft, fact)};
  Namer columns(rollup.by + Names{"period_start"});
  const std::size_t most = rollup.by.size() + kMostGroups;
  for (const Group& group : groups_for(draft, fact)) {
    // Beside a country, a billing country says little.
    const bool repeats = std::ranges::any_of(
        Phrase(group.column).words(), [&](const auto& word) { return columns.is_taken(word); });
    if (rollup.by.size() < most && !repeats && !columns.is_taken(group.column))
      rollup.by.push_back(group.owner + columns.claim(group.column));
  }
  for (const std::string& sum : sums) {
    rollup.measures.emplace_back(columns.claim(sum), fmt::format("sum({})", in_sql(sum)));
  }
  rollup.measures.emplace_back(columns.claim(table.noun + "_count"), "count(*)");
  draft.star.rollups.push_back(std::move(rollup));
}

}  // namespace tidemark::proposal
