#include "sources/odbc/vendor.h"

#include <fmt/format.h>

#include <algorithm>

#include "sources/iso_text.h"
#include "sql/sql.h"

namespace tidemark::odbc {
namespace {

Type type_of(const Field& field) {
  switch (field.type) {
    case SQL_BIT: return {.kind = Kind::Boolean};
    case SQL_TINYINT:
    case SQL_SMALLINT: return {.kind = Kind::SmallInt};
    case SQL_INTEGER: return {.kind = Kind::Integer};
    case SQL_BIGINT: return {.kind = Kind::BigInt};
    case SQL_NUMERIC:
    case SQL_DECIMAL: {
      const bool is_sized =
          field.size > 0 && field.size <= Type::kMaxPrecision && field.digits >= 0;
      return Type::decimal(is_sized ? static_cast<int>(field.size) : Type::kMaxPrecision,
                           std::max<int>(field.digits, 0));
    }
    case SQL_REAL: return {.kind = Kind::Real};
    case SQL_FLOAT:
    case SQL_DOUBLE: return {.kind = Kind::Double};
    case SQL_TYPE_DATE: return {.kind = Kind::Date};
    case SQL_TYPE_TIME: return {.kind = Kind::Time};
    case SQL_TYPE_TIMESTAMP: return {.kind = Kind::Timestamp};
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return {.kind = Kind::Blob};
    case SQL_GUID: return {.kind = Kind::Uuid};
    default: return {};
  }
}

bool is_mysql(const std::string& system) { return system == "MySQL" || system == "MariaDB"; }

}  // namespace

Vendor::Vendor(const Connection& connection)
    : connection_(connection),
      system_(connection.text_about(SQL_DBMS_NAME)),
      quote_(trim(connection.text_about(SQL_IDENTIFIER_QUOTE_CHAR))) {}

// ODBC has no type for instants. These systems show theirs as times in the session's zone.

void Vendor::prepare_session() {
  if (system_ == "PostgreSQL") connection_.query("SET TIME ZONE 'UTC'");
  if (is_mysql(system_)) connection_.query("SET time_zone = '+00:00'");
}

SourceColumn Vendor::column_for(const Field& field) const {
  SourceColumn column{.name = field.name, .type = type_of(field), .native = field.native};
  if (field.native == (is_mysql(system_) ? "timestamp" : "timestamptz"))
    column.type = {.kind = Kind::TimestampTz};
  // SQLite's driver reports these as text or floats. The values will tell their scale.
  if (contains({"decimal", "numeric"}, field.native) && !column.type.is(Kind::Decimal))
    column.type = Type::decimal(Type::kMaxPrecision, 0);
  if (field.native == "bool") column.type = {.kind = Kind::Boolean};
  return column;
}

void Vendor::open_view() {
  connection_.begin(connection_.flags_about(SQL_TXN_ISOLATION_OPTION) & SQL_TXN_REPEATABLE_READ);
}

std::string Vendor::name(const std::string& identifier) const {
  return delimited(identifier, quote_.empty() ? '"' : quote_.front());
}

std::string Vendor::value(const SourceColumn& column, const Column& /*wanted*/) const {
  return name(column.name);
}

std::string Vendor::bound(const SourceColumn& stamp, Mark mark) const {
  if (stamp.type.is_number()) return std::to_string(mark);
  return fmt::format("{{ts '{}'}}", format_time(wall_time_at(mark), ' '));
}

void Vendor::decode(std::string_view text, const Column& column, arrow::ArrayBuilder& out) const {
  auto instant = column.type.is(Kind::TimestampTz) ? parse_time(text) : std::nullopt;
  if (!instant || !instant->exact) return append_iso_text(text, column, out);
  instant->offset = instant->offset.value_or(Duration{});
  append_time(*instant, column, out);
}

std::string Vendor::constant(std::string_view text, const SourceColumn& /*column*/) const {
  return sql::literal(text);
}

}  // namespace tidemark::odbc
