#include "proposal/star.h"

#include <algorithm>
#include <ranges>

#include "proposal/choice/draft.h"
#include "proposal/choice/interpretation.h"
#include "proposal/vocabulary.h"
#include "sql/sql.h"

namespace tidemark::proposal {
namespace {

bool becomes_fact(const Natures& natures, const Table& table) {
  if (natures.of(table) == Nature::Level) return true;
  // A header with nothing to sum says nothing that its lines do not.
  return natures.happens(table) && (table.has_measures() || !natures.has_lines(table));
}

/// Whether it deserves a dimension although no fact points to it.
bool stands_alone(const Draft& draft, const Table& table) {
  if (draft.natures.of(table) != Nature::Thing || table.key.empty() || !table.obstacle.empty())
    return false;
  const bool is_outermost = !draft.natures.is_referred_to(table);
  return draft.star.facts.empty() ? is_outermost || names_thing(table.noun)
                                  : is_outermost && names_thing(table.noun);
}

}  // namespace

Draft::Draft(const Schema& interpreted) : schema(interpreted), natures(interpreted) {
  for (const Table& table : schema) steps.claim(table.feed);
}

std::string Draft::name_step(const Table& table, std::string_view ending) {
  const bool has_namesake = std::ranges::count(schema, table.noun, &Table::noun) > 1;
  return steps.claim((has_namesake ? table.feed : table.noun) + "_" + std::string(ending));
}

const std::string& Draft::dimension_of(const Table& table) {
  std::string& name = dimensions[&table];
  if (name.empty()) name = name_step(table, "dim");
  return name;
}

const std::string& Draft::calendar() {
  if (star.calendar.empty()) star.calendar = steps.claim("date_dim");
  return star.calendar;
}

std::string in_sql(const std::string& column) {
  return is_bare_in_sql(column) ? column : sql::quote(column);
}

Star choose_star(Schema schema) {
  schema = interpret(std::move(schema));
  Draft draft(schema);
  std::vector<std::pair<const Table*, Names>> sums;
  for (const Table& table : schema) {
    if (becomes_fact(draft.natures, table)) sums.emplace_back(&table, add_fact(draft, table));
  }
  for (const Table& table : schema) {
    if (stands_alone(draft, table)) draft.dimension_of(table);
  }
  for (const Table* table : draft.dimensions | std::views::keys) add_dimension(draft, *table);
  for (const auto& [fact, summed] : std::views::zip(draft.star.facts, sums)) {
    if (!fact.time.empty()) add_rollup(draft, *summed.first, fact, summed.second);
  }
  for (const Table& table : schema) add_feed(draft, table);
  return std::move(draft.star);
}

}  // namespace tidemark::proposal
