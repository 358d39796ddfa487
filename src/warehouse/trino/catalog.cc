#include "warehouse/trino/catalog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sql/sql.h"
#include "warehouse/trino/values.h"
#include "warehouse/warehouse.h"

namespace tidemark::trino {
namespace {

constexpr std::string_view kPrivate = kOwnSchemas.front();

/// `sale:changes` is `sale__changes`. With any other sign, a hash tells it from its like.
std::string plainly(const std::string& name) {
  const std::string folded = fold_case(name);
  std::string plain;
  bool is_exact = true;
  for (const char c : folded) {
    const bool is_allowed = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_';
    if (is_allowed) plain += c;
    if (c == ':') plain += "__";
    is_exact &= is_allowed || c == ':';
  }
  return is_exact ? plain : plain + "_" + fingerprint(folded);
}

}  // namespace

bool Catalog::Order::operator()(const TableName& left, const TableName& right) const {
  return std::pair(left.schema, fold_case(left.name)) <
         std::pair(right.schema, fold_case(right.name));
}

TableName Catalog::locate(const TableName& table) const {
  const std::string schema = table.schema.empty() ? address_.schema : fold_case(table.schema);
  return {.schema = schema, .name = schema == kPrivate ? plainly(table.name) : table.name};
}

std::string Catalog::qualified(const TableName& located) const {
  return sql::quote(address_.catalog) + "." + located.sql();
}

std::string Catalog::private_name(const std::string& name) const {
  return qualified({.schema = std::string(kPrivate), .name = name});
}

Catalog::Entries& Catalog::entries() {
  if (entries_) return *entries_;
  // The ledger's columns come along, since every run needs them.
  const Rows rows = client_.rows(fmt::format(
      R"(SELECT table_schema, table_name, table_type, NULL, 0 FROM information_schema.tables
         WHERE table_schema IN ('{0}', {1})
         UNION ALL
         SELECT table_schema, table_name, data_type, column_name, ordinal_position
         FROM information_schema.columns
         WHERE table_schema = '{2}' AND table_name IN ('tasks', 'runs', 'steps', 'rejects')
         ORDER BY 5)",
      fmt::join(kOwnSchemas, "', '"), sql::literal(address_.schema), kPrivate));
  entries_.emplace();
  for (const Row& row : rows) {
    Entry& entry = (*entries_)[{.schema = row[0].text, .name = row[1].text}];
    if (row[3].null()) {
      entry.is_view = row[2].text == "VIEW";
    } else {
      entry.columns.push_back({.name = row[3].text, .type = type_named(row[2].text)});
    }
  }
  return *entries_;
}

const Columns& Catalog::columns_of(const TableName& located) {
  const auto found = entries().find(located);
  if (found == entries().end()) throw InvalidSql("the warehouse has no table " + located.sql());
  Columns& columns = found->second.columns;
  if (columns.empty()) columns = client_.describe("SELECT * FROM " + qualified(located));
  return columns;
}

const std::string& Catalog::definition_of(const TableName& located) {
  std::string& definition = entries().at(located).definition;
  if (!definition.empty()) return definition;
  const Rows rows =
      client_.rows(fmt::format("SELECT view_definition FROM information_schema.views "
                               "WHERE table_schema = {} AND table_name = lower({})",
                               sql::literal(located.schema), sql::literal(located.name)));
  return definition = rows.at(0).at(0).text;
}

}  // namespace tidemark::trino
