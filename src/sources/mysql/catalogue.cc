#include "sources/mysql/catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "sources/recorder.h"
#include "sql/sql.h"

namespace tidemark::mysql {
namespace {

constexpr char kFieldEnd = '\x1f';

Type type_of(const MYSQL_FIELD& field) {
  constexpr unsigned kBinaryCharset = 63;
  const bool is_unsigned = (field.flags & UNSIGNED_FLAG) != 0;
  switch (field.type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_YEAR: return {.kind = Kind::SmallInt};
    case MYSQL_TYPE_SHORT: return {.kind = is_unsigned ? Kind::Integer : Kind::SmallInt};
    case MYSQL_TYPE_INT24: return {.kind = Kind::Integer};
    case MYSQL_TYPE_LONG: return {.kind = is_unsigned ? Kind::BigInt : Kind::Integer};
    case MYSQL_TYPE_LONGLONG:
      return is_unsigned ? Type::decimal(20, 0) : Type{.kind = Kind::BigInt};
    case MYSQL_TYPE_BIT:
      return field.length < 64 ? Type{.kind = Kind::BigInt} : Type::decimal(20, 0);
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL: {
      // The length counts the sign and the point.
      const int scale = static_cast<int>(field.decimals);
      const int digits =
          static_cast<int>(field.length) - (is_unsigned ? 0 : 1) - (scale > 0 ? 1 : 0);
      return Type::decimal(std::min(digits, Type::kMaxPrecision), scale);
    }
    case MYSQL_TYPE_FLOAT: return {.kind = Kind::Real};
    case MYSQL_TYPE_DOUBLE: return {.kind = Kind::Double};
    case MYSQL_TYPE_DATE: return {.kind = Kind::Date};
    case MYSQL_TYPE_DATETIME: return {.kind = Kind::Timestamp};
    case MYSQL_TYPE_TIMESTAMP: return {.kind = Kind::TimestampTz};
    case MYSQL_TYPE_TIME: return {.kind = Kind::Time};
    case MYSQL_TYPE_JSON: return {.kind = Kind::Json};
    case MYSQL_TYPE_NULL: return {};
    default: return {.kind = field.charsetnr == kBinaryCharset ? Kind::Blob : Kind::Text};
  }
}

std::vector<SourceColumn> describe_columns(const Connection& connection, const std::string& values,
                                           const std::string& from) {
  const Result result = connection.start(fmt::format("SELECT {} FROM {} LIMIT 0", values, from));
  std::vector<SourceColumn> columns;
  for (const MYSQL_FIELD& field :
       std::span(mysql_fetch_fields(result.get()), mysql_num_fields(result.get()))) {
    SourceColumn& column =
        columns.emplace_back(SourceColumn{.name = field.name, .type = type_of(field)});
    if (column.type.is(Kind::TimestampTz)) column.native = "timestamp";
    if (column.type.is(Kind::Real)) column.native = "float";
    if (field.type == MYSQL_TYPE_BIT) column.native = "bit";
  }
  return columns;
}

Names find_table(Connection& connection, const FeedSpec& feed) {
  const bool has_schema = feed.table.size() > 1;
  const auto rows = connection.query(fmt::format(
      "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = {}",
      has_schema ? literal(feed.table.front()) : "DATABASE()"));
  Names known;
  known.reserve(rows.size());
  for (const Names& row : rows) known.push_back(has_schema ? join(row, ".") : row[1]);
  if (const auto found = find_name(known, join(feed.table, "."))) return rows[*found];
  throw missing_table(feed, known);
}

}  // namespace

std::string of_table(const Relation& relation) {
  return fmt::format("TABLE_SCHEMA = {} AND TABLE_NAME = {}", literal(relation.path.front()),
                     literal(relation.path.back()));
}

Relation describe(Connection& connection, const FeedSpec& feed) {
  if (feed.table.empty()) {
    const std::string from = sql::enclosed(feed.query) + " AS `query`";
    return {.sql = from, .columns = describe_columns(connection, "*", from)};
  }
  Relation relation{.path = find_table(connection, feed)};
  relation.sql = quote(relation.path.front()) + "." + quote(relation.path.back());
  Names names;  // A star would leave out invisible columns.
  for (const ColumnShape& column : shape_of(connection, relation))
    names.push_back(quote(column.name));
  relation.columns = describe_columns(connection, names.empty() ? "*" : join(names), relation.sql);
  for (const Names& row : connection.query(
           fmt::format("SELECT COLUMN_NAME FROM information_schema.STATISTICS WHERE {} "
                       "AND INDEX_NAME = 'PRIMARY' ORDER BY SEQ_IN_INDEX",
                       of_table(relation)))) {
    // A system-versioned table adds a hidden column to its key.
    if (std::ranges::contains(relation.columns, row[0], &SourceColumn::name))
      relation.primary_key.push_back(row[0]);
  }
  relation.strict_key = true;
  return relation;
}

Shape shape_of(Connection& connection, const Relation& relation) {
  Shape shape;
  for (const Names& row : connection.query(fmt::format(
           "SELECT COLUMN_NAME, COLUMN_TYPE, CHARACTER_SET_NAME FROM information_schema.COLUMNS "
           "WHERE {} ORDER BY ORDINAL_POSITION",
           of_table(relation)))) {
    shape.push_back({.name = row[0], .type = row[1], .charset = row[2]});
  }
  return shape;
}

std::string birth_of(Connection& connection, const Relation& relation) {
  return connection
      .query("SELECT CREATE_TIME FROM information_schema.TABLES WHERE " + of_table(relation))
      .at(0)
      .at(0);
}

std::string to_text(const Shape& shape) {
  std::string text;
  for (const auto& [name, type, charset] : shape) {
    text += fmt::format("{1}{0}{2}{0}{3}{0}", kFieldEnd, name, type, charset);
  }
  return text;
}

Shape shape_from(std::string_view text) {
  const Names fields = split(text, kFieldEnd);
  Shape shape;
  for (std::size_t at = 0; at + 2 < fields.size(); at += 3) {
    shape.push_back({.name = fields[at], .type = fields[at + 1], .charset = fields[at + 2]});
  }
  return shape;
}

void require_plain_table(Connection& connection, const Relation& relation) {
  const auto found = connection.query(fmt::format(
      "SELECT 1 FROM information_schema.TABLES WHERE {} AND TABLE_TYPE = 'BASE TABLE' "
      "AND ENGINE IN (SELECT ENGINE FROM information_schema.ENGINES WHERE TRANSACTIONS = 'YES')",
      of_table(relation)));
  if (found.empty()) throw no_plain_table(relation);
}

}  // namespace tidemark::mysql
