#include "proposal/choice/flattening.h"

#include <algorithm>
#include <ranges>

#include "proposal/vocabulary.h"

namespace tidemark::proposal {

std::string role_of(const Schema& schema, const Link& link) {
  const std::string& noun = schema[link.target].noun;
  // Only a column that is named otherwise than its target tells a role.
  for (const auto& [here, there] : std::views::zip(link.columns, link.target_columns)) {
    if (same_name(here, there)) continue;
    const std::string name = Phrase(here).snake();
    const std::string ending = "_" + Phrase(there).snake();
    const std::string stem =
        name.ends_with(ending) ? name.substr(0, name.size() - ending.size()) : Reference(here).stem;
    if (!stem.empty() && Phrase(stem).letters() != Phrase(noun).letters()) return stem;
  }
  return noun;
}

Flattening::Flattening(const Schema& schema, const Table& table)
    : schema_(schema), stops_{{.table = &table}}, flat_{.from = table.feed} {
  for (const TableColumn& column : table.columns) names_.claim(column.name);
}

Flattening::Stop& Flattening::follow(Stop& from, const Link& link, const std::string& at) {
  for (Stop& stop : stops_) {
    if (stop.previous == &from && stop.link == link) return stop;
  }
  return stops_.emplace_back(
      Stop{.table = &schema_[link.target], .previous = &from, .link = link, .at = at});
}

Lookup& Flattening::lookup_for(Stop& stop) {
  if (stop.lookup) return flat_.lookups[*stop.lookup];
  Lookup lookup{.from = stop.table->feed, .at = stop.at};
  for (const auto& [here, there] : std::views::zip(stop.link.columns, stop.link.target_columns)) {
    lookup.match.emplace_back(take(*stop.previous, here), there);
  }
  stop.lookup = flat_.lookups.size();
  return flat_.lookups.emplace_back(std::move(lookup));
}

std::string Flattening::take(Stop& stop, const std::string& column, const std::string& wanted) {
  if (stop.previous == nullptr) return column;
  for (const auto& [here, there] : std::views::zip(stop.link.columns, stop.link.target_columns)) {
    if (there == column) return take(*stop.previous, here);
  }
  Entries& taken = lookup_for(stop).take;
  const auto earlier = std::ranges::find(taken, column, &Entries::value_type::second);
  if (earlier != taken.end()) return earlier->first;
  return taken.emplace_back(names_.claim(wanted), column).first;
}

std::string Flattening::take(Stop& stop, const std::string& column) {
  return take(stop, column,
              names_.is_taken(column) ? stop.table->noun + "_" + Phrase(column).snake() : column);
}

std::string Flattening::finish(Star& star, Namer& steps) {
  if (flat_.lookups.empty()) return flat_.from;
  flat_.name = steps.claim("flat_" + flat_.from);
  return star.tables.emplace_back(std::move(flat_)).name;
}

}  // namespace tidemark::proposal
