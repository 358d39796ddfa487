#include "model/scope.h"

#include <fmt/format.h>

#include "sql/sql.h"

namespace tidemark {

std::string Scope::of(const std::string& relation) const {
  if (is_all()) return relation;
  // A join, unlike EXISTS, lets the warehouse skip blocks by the range of the keys.
  return fmt::format("(SELECT r.* FROM {} r JOIN {} k ON {})", relation, keys_.probe,
                     sql::equal(key_, "r", "k"));
}

Scope scope_of(Work& work, const std::string& rows, const Names& key) {
  return {work.temp(fmt::format("SELECT DISTINCT {} FROM {} r", sql::list(key), rows)), key};
}

}  // namespace tidemark
