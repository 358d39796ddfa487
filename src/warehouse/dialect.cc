#include "warehouse/dialect.h"

#include <fmt/format.h>

#include <optional>

#include "sql/sql.h"

namespace tidemark {
namespace {

/// Some value of that type, if all warehouses spell one alike and each value equals itself.
std::optional<std::string_view> any_value(const Type& type) {
  if (type.list || type.is_float()) return std::nullopt;
  if (type.is_number()) return "0";
  if (type.is_time()) return "DATE '2000-01-01'";
  switch (type.kind) {
    case Kind::Boolean: return "FALSE";
    case Kind::Text: return "''";
    case Kind::Uuid: return "UUID '00000000-0000-0000-0000-000000000000'";
    default: return std::nullopt;
  }
}

}  // namespace

std::string Dialect::users_sql(const std::string& text, const Names& /*names*/) const {
  return sql::enclosed(text);
}

std::string Dialect::instant(const std::string& value, const Column& column, DayEdge edge) const {
  if (column.type.is(Kind::TimestampTz)) return value;
  if (column.type.is(Kind::Timestamp)) return zoned(value, column.zone);
  // A date is a day of the project, whichever source it comes from.
  const auto of_date = [&](const std::string& date) {
    return zoned(at_time(date, edge == DayEdge::Start ? "00:00:00" : "23:59:59.999999"), zone_);
  };
  if (column.type.is(Kind::Date)) return of_date(value);
  return fmt::format("CASE WHEN position(':' IN {}) = 0 THEN {} WHEN {} THEN {} ELSE {} END", value,
                     of_date(parsed(value, Kind::Date)), matches(value, ":.*([Zz]|[+-][0-9:]+) *$"),
                     parsed(value, Kind::TimestampTz),
                     zoned(parsed(value, Kind::Timestamp), column.zone));
}

std::string Dialect::day(const std::string& value, const Column& column) const {
  if (column.type.is(Kind::Date)) return value;
  if (column.type.is(Kind::Timestamp) && column.zone == zone_) {
    return fmt::format("CAST({} AS DATE)", value);
  }
  return day_of(instant(value, column, DayEdge::Start));
}

std::string Dialect::date_part(std::string_view part, const std::string& day) const {
  return fmt::format("extract({} FROM {})", part, day);
}

/// A hash join needs plain equality, so NULL is given a stand-in, and told from it separately.
std::string Dialect::alike(const Columns& columns, std::string_view left,
                           std::string_view right) const {
  Names tests{"TRUE"};
  for (const Column& column : columns) {
    const std::string name = sql::quote(column.name);
    const auto stand_in = any_value(column.type);
    tests.push_back(fmt::format("({0}.{2} IS NULL) = ({1}.{2} IS NULL)", left, right, name));
    tests.push_back(stand_in ? fmt::format("coalesce({0}.{2}, {3}) = coalesce({1}.{2}, {3})", left,
                                           right, name, *stand_in)
                             : sql::alike({column.name}, left, right));
  }
  return "(" + join(tests, " AND ") + ")";
}

std::string Dialect::try_cast(const std::string& value, const Type& type) const {
  return fmt::format("TRY_CAST({} AS {})", value, type_name(type));
}

std::string Dialect::day_of(const std::string& instant) const {
  return fmt::format("CAST({} AS DATE)", instant);
}

std::string Dialect::at_time(const std::string& date, std::string_view time) const {
  return fmt::format("({} + INTERVAL '{}')", date, time);
}

std::string Dialect::parsed(const std::string& text, Kind kind) const {
  return try_cast(text, {.kind = kind});
}

std::string Dialect::matches(const std::string& text, std::string_view pattern) const {
  return fmt::format("regexp_like({}, {})", text, sql::literal(pattern));
}

}  // namespace tidemark
