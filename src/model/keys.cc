#include "model/keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "sql/sql.h"

namespace tidemark {

std::string bad_keys(const std::string& rows, const Names& key) {
  return fmt::format(
      "SELECT {0}, count(*) FROM {1} r GROUP BY {0} HAVING count(*) > 1 OR {2} ORDER BY {0} LIMIT "
      "5",
      sql::list(key), rows, sql::any(key, "{0} IS NULL"));
}

void refuse_bad_keys(const Rows& found, const Names& key, const std::string& remedy) {
  if (found.empty()) return;
  Names examples;
  for (const Row& row : found) {
    const bool null = std::ranges::any_of(row, &Cell::null);
    examples.push_back(
        fmt::format("{} rows {} {}", row.back().text, null ? "have" : "share", label(key, row)));
    if (row.back().integer() == 1) examples.back() = "a row has " + label(key, row);
  }
  throw Error(Fault::Data,
              fmt::format("the key ({}) must be unique and never NULL, but {}", join(key),
                          join(examples, "; ")),
              remedy);
}

}  // namespace tidemark
