#include "proposal/schema.h"

#include <algorithm>

namespace tidemark::proposal {

const TableColumn* Table::column(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &TableColumn::name);
  return found == columns.end() ? nullptr : &*found;
}

Names Table::meaning(std::initializer_list<Meaning> meanings) const {
  Names names;
  for (const TableColumn& each : columns) {
    if (std::ranges::contains(meanings, each.meaning)) names.push_back(each.name);
  }
  return names;
}

bool Table::links_by(std::string_view name) const {
  return std::ranges::any_of(links, [&](const Link& link) { return contains(link.columns, name); });
}

}  // namespace tidemark::proposal
