#include "sources/sqlite/outline.h"

#include <fmt/format.h>

#include "sql/sql.h"

namespace tidemark::sqlite {

std::vector<Names> tables(Database& database) {
  return database.query(
      "SELECT name FROM pragma_table_list "
      "WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY 1");
}

std::optional<Outline> outline(Database& database, const Relation& relation) {
  const std::string table = sql::literal(relation.path.back());
  if (database.query(fmt::format("SELECT 1 FROM pragma_table_list({}) WHERE type = 'table'", table))
          .empty()) {
    return std::nullopt;
  }
  return Outline{
      .rows = parse_number(database.query("SELECT count(*) FROM " + relation.sql)[0][0]),
      .indexes = indexes_from(database.query(fmt::format(
          R"(SELECT i.name, i."unique", c.name FROM pragma_index_list({}) i, pragma_index_info(i.name) c
             WHERE NOT i.partial ORDER BY i.name, c.seqno)",
          table))),
      .foreign_keys = foreign_keys_from(database.query(fmt::format(
          R"(SELECT id, "from", 'main', "table", "to" FROM pragma_foreign_key_list({})
             ORDER BY id, seq)",
          table)))};
}

}  // namespace tidemark::sqlite
