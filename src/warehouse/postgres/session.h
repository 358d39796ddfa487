#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "postgres/connection.h"
#include "warehouse/statement.h"
#include "warehouse/warehouse.h"

namespace tidemark::postgres {

/// PostgreSQL would cut a name at 63 bytes. A longer one gets a hash for its end instead.
std::string shortened(const std::string& name);

/// A connection to the warehouse that takes names as the model writes them: of any length, and a
/// table's in any letter case. A mistake in a statement throws InvalidSql.
class Session {
 public:
  explicit Session(const Project& project);

  /// Inside a transaction that is never committed: from now on, all of the warehouse's schemas are
  /// empty ones of other names.
  void use_scratch_schemas();
  /// What the server calls that schema; the default one if `name` is empty.
  [[nodiscard]] std::string schema(const std::string& name) const;
  /// The table as the server knows it, with its schema. Not for a temporary one.
  [[nodiscard]] TableName locate(const TableName& table) const;

  std::int64_t execute(const std::string& statement);
  /// Rows as text, with NULL as empty text.
  std::vector<Names> query(const std::string& select, const Names& parameters = {});
  Columns describe(const std::string& select);
  /// `sql` with the server's names, for use on the connection itself.
  std::string respelled(const std::string& sql);
  Connection& connection() { return connection_; }

 private:
  void configure(const Project& project);

  Connection connection_;
  std::string search_path_;
  std::string default_schema_;
  std::string scratch_suffix_;
  std::set<TableName> tables_;                     // Those that were there at the start.
  std::map<std::string, std::string> long_names_;  // By their short ones.
};

}  // namespace tidemark::postgres
