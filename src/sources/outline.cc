#include "sources/outline.h"

#include <algorithm>
#include <ranges>

namespace tidemark {
namespace {

auto gathered(const std::vector<Names>& rows) {
  return rows | std::views::chunk_by(
                    [](const Names& left, const Names& right) { return left[0] == right[0]; });
}

Names cells(const auto& rows, std::size_t place) {
  Names found;
  for (const Names& row : rows) found.push_back(row[place]);
  return found;
}

}  // namespace

Names Outline::indexed(const Names& primary_key) const {
  Names leading;
  if (!primary_key.empty()) leading.push_back(primary_key.front());
  for (const Index& index : indexes) leading.push_back(index.columns.front());
  return leading;
}

std::vector<Index> indexes_from(const std::vector<Names>& rows) {
  std::vector<Index> indexes;
  for (const auto& index : gathered(rows)) {
    indexes.push_back({.columns = cells(index, 2), .unique = index.front()[1] == "1"});
  }
  return indexes;
}

std::vector<ForeignKey> foreign_keys_from(const std::vector<Names>& rows) {
  std::vector<ForeignKey> keys;
  for (const auto& constraint : gathered(rows)) {
    const ForeignKey key{.columns = cells(constraint, 1),
                         .target = {constraint.front()[2], constraint.front()[3]},
                         .target_columns = cells(constraint, 4)};
    if (!std::ranges::contains(keys, key)) keys.push_back(key);
  }
  return keys;
}

}  // namespace tidemark
