#pragma once

#include <map>
#include <string>
#include <variant>

#include "warehouse/trino/catalog.h"
#include "warehouse/trino/draft.h"

namespace tidemark::trino {

/// All that a transaction has changed and Trino's tables do not show yet.
struct Overlay {
  struct Dropped {};
  struct View {
    std::string definition;
  };
  using Change = std::variant<Draft, View, Dropped>;

  /// By located name.
  std::map<TableName, Change, Catalog::Order> changes;
  /// By their own name. Those that have not been edited are just a relation.
  std::map<std::string, std::variant<std::string, Draft>> temporary;
};

struct Translated {
  std::string sql;
  /// Whether it reads only temporary tables, and gives the same rows each time.
  bool is_stable = true;
};

/// `sql` with instants as Trino writes them, and private tables under the names that they have.
std::string respelled(const std::string& sql, const Catalog& catalog);

/// The same for a query, which also comes to read the tables as `overlay` has them.
Translated translate(const std::string& query, const Overlay& overlay, Catalog& catalog);

}  // namespace tidemark::trino
