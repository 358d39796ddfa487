#include "sources/mysql/outline.h"

#include <fmt/format.h>

#include "sources/mysql/catalogue.h"

namespace tidemark::mysql {

std::vector<Names> tables(Connection& connection) {
  return connection.query(
      "SELECT TABLE_NAME FROM information_schema.TABLES "
      "WHERE TABLE_SCHEMA = DATABASE() AND TABLE_TYPE NOT LIKE '%VIEW' ORDER BY 1");
}

std::optional<Outline> outline(Connection& connection, const Relation& relation) {
  const auto ask = [&](std::string_view cells, std::string_view view, std::string_view rest) {
    return connection.query(fmt::format("SELECT {} FROM information_schema.{} WHERE {} AND {}",
                                        cells, view, of_table(relation), rest));
  };
  const auto rows = ask("TABLE_ROWS", "TABLES", "TABLE_TYPE NOT LIKE '%VIEW'");
  if (rows.empty()) return std::nullopt;
  Outline found{
      .rows = parse_number(rows[0][0]),
      .indexes = indexes_from(ask("INDEX_NAME, NON_UNIQUE = 0, COLUMN_NAME", "STATISTICS",
                                  "INDEX_TYPE = 'BTREE' ORDER BY INDEX_NAME, SEQ_IN_INDEX")),
      .foreign_keys = foreign_keys_from(
          ask("CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, "
              "REFERENCED_COLUMN_NAME",
              "KEY_COLUMN_USAGE",
              "REFERENCED_TABLE_NAME IS NOT NULL ORDER BY CONSTRAINT_NAME, ORDINAL_POSITION"))};
  for (const Names& row : ask("COLUMN_NAME", "COLUMNS", "EXTRA LIKE '%on update%'")) {
    found.stamped.push_back(row[0]);
  }
  return found;
}

}  // namespace tidemark::mysql
