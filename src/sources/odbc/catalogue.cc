#include "sources/odbc/catalogue.h"

#include <fmt/format.h>

#include <algorithm>

#include "sql/sql.h"

namespace tidemark::odbc {
namespace {

struct Table {
  std::string catalog;
  std::string schema;
  std::string name;
  std::string kind;

  /// A system without schemas, such as MySQL, groups its tables by catalog.
  [[nodiscard]] const std::string& group() const { return schema.empty() ? catalog : schema; }
  [[nodiscard]] bool is_outside(const std::string& database) const {
    return schema.empty() && !catalog.empty() && catalog != database;
  }
  [[nodiscard]] bool stores_rows() const { return kind.contains("TABLE"); }
};

SQLWCHAR* or_null(WideText& text) { return text.size() > 1 ? text.data() : nullptr; }

/// An empty pattern stands for all.
std::vector<Table> tables_like(const Connection& connection, const std::string& pattern) {
  WideText wide = widen(pattern);
  Cursor cursor(connection);
  cursor.look_up([&](SQLHSTMT statement) {
    return SQLTablesW(statement, nullptr, 0, nullptr, 0, or_null(wide),
                      pattern.empty() ? 0 : SQL_NTS, nullptr, 0);
  });
  std::vector<Table> tables;
  for (const Names& row : cursor.rest()) {
    if (!row[3].starts_with("SYSTEM"))
      tables.push_back({.catalog = row[0], .schema = row[1], .name = row[2], .kind = row[3]});
  }
  return tables;
}

std::vector<Table> matching(std::vector<Table> tables, const FeedSpec& feed,
                            const std::string& database) {
  std::erase_if(tables, [&](const Table& table) {
    const bool is_elsewhere = feed.table.size() > 1 ? !same_name(table.group(), feed.table.front())
                                                    : table.is_outside(database);
    return is_elsewhere || !same_name(table.name, feed.table.back());
  });
  if (std::ranges::contains(tables, feed.table.back(), &Table::name)) {
    std::erase_if(tables, [&](const Table& table) { return table.name != feed.table.back(); });
  }
  return tables;
}

Table find_table(const Connection& connection, const FeedSpec& feed) {
  const std::string database = connection.text_about(SQL_DATABASE_NAME);
  std::vector<Table> found = matching(tables_like(connection, feed.table.back()), feed, database);
  Names known;
  if (found.empty()) {
    const std::vector<Table> all = tables_like(connection, "");
    for (const Table& table : all)
      known.push_back(feed.table.size() > 1 ? table.group() + "." + table.name : table.name);
    found = matching(all, feed, database);
  }
  if (found.empty()) throw missing_table(feed, known);
  if (found.size() == 1) return found.front();
  throw Error(
      Fault::Source,
      fmt::format("source {} has several tables called '{}'", feed.source.text, feed.table.back()),
      fmt::format("Name its schema too, as in {}.{}.{}.", feed.source.text, found[0].group(),
                  found[0].name));
}

/// The rows of a catalogue function, which is given the statement and the table's three names.
std::vector<Names> rows_about(const Connection& connection, const Table& table, auto function) {
  WideText catalog = widen(table.catalog);
  WideText schema = widen(table.schema);
  Cursor cursor(connection);
  cursor.look_up([&](SQLHSTMT statement) {
    return function(statement, or_null(catalog), table.catalog.empty() ? 0 : SQL_NTS,
                    or_null(schema), table.schema.empty() ? 0 : SQL_NTS, widen(table.name).data(),
                    SQL_NTS);
  });
  return cursor.rest();
}

Names primary_key(const Connection& connection, const Table& table) {
  std::vector<Names> rows = rows_about(connection, table, SQLPrimaryKeysW);
  std::ranges::sort(rows, {}, [](const Names& row) { return parse_number(row[4]); });
  Names key;
  key.reserve(rows.size());
  for (const Names& row : rows) key.push_back(row[3]);
  return key;
}

void add_statistics(const Connection& connection, const Table& table, Outline& outline) {
  std::vector<Names> columns;
  for (const Names& row : rows_about(connection, table, [](auto... names) {
         return SQLStatisticsW(names..., SQL_INDEX_ALL, SQL_QUICK);
       })) {
    if (parse_number(row[6]) == SQL_TABLE_STAT) {
      outline.rows = parse_number(row[10]);
    } else if (row[12].empty()) {  // Its filter.
      columns.push_back({row[5], row[3] == "0" ? "1" : "0", row[8]});
    }
  }
  outline.indexes = indexes_from(columns);
}

std::vector<ForeignKey> foreign_keys(const Connection& connection, const Table& table) {
  std::vector<Names> rows = rows_about(connection, table, [](SQLHSTMT statement, auto... names) {
    return SQLForeignKeysW(statement, nullptr, 0, nullptr, 0, nullptr, 0, names...);
  });
  // By name, where they have names. The first column of each begins a new one.
  std::ranges::stable_sort(rows, {}, [](const Names& row) { return row[11]; });
  int number = 0;
  for (Names& row : rows) {
    if (row[8] == "1") ++number;
    row = {std::to_string(number), row[7], table.schema.empty() ? table.catalog : row[1], row[2],
           row[3]};
  }
  return foreign_keys_from(rows);
}

}  // namespace

std::vector<Names> tables(const Connection& connection) {
  const std::string database = connection.text_about(SQL_DATABASE_NAME);
  std::vector<Names> paths;
  for (const Table& table : tables_like(connection, "")) {
    if (table.stores_rows() && !table.is_outside(database))
      paths.push_back(without({table.schema, table.name}, {""}));
  }
  return paths;
}

std::optional<Outline> outline(const Connection& connection, const Relation& relation) {
  const Table table = find_table(connection, {.table = without(relation.path, {""})});
  if (!table.stores_rows()) return std::nullopt;
  Outline found{.foreign_keys = foreign_keys(connection, table)};
  add_statistics(connection, table, found);
  return found;
}

Relation describe(const Connection& connection, const Vendor& vendor, const FeedSpec& feed) {
  Relation relation{.sql = sql::enclosed(feed.query) + " tidemark_query"};
  if (!feed.table.empty()) {
    const Table table = find_table(connection, feed);
    relation.path = {table.group(), table.name};
    relation.sql =
        (table.group().empty() ? "" : vendor.name(table.group()) + ".") + vendor.name(table.name);
    relation.primary_key = primary_key(connection, table);
  }
  Cursor cursor(connection);
  cursor.execute(fmt::format("SELECT * FROM {} WHERE 1 = 0", relation.sql));
  for (const Field& field : cursor.fields()) relation.columns.push_back(vendor.column_for(field));
  relation.hashable = vendor.can_hash(cursor.fields());
  return relation;
}

}  // namespace tidemark::odbc
