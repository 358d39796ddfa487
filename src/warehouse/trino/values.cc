#include "warehouse/trino/values.h"

#include <arrow/util/base64.h>
#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/time.h"
#include "rows/batch_builder.h"

namespace tidemark::trino {
namespace {

using nlohmann::json;

WrittenTime time_in(const std::string& text) {
  if (const auto time = parse_time(text)) return *time;
  throw Error(Fault::Warehouse, fmt::format("the warehouse gave the time '{}'", text),
              "Cast it to text, or keep to the years 1 to 9999.");
}

/// Trino writes a zone's name or an offset after a space.
Instant instant_in(const std::string& text) {
  const std::size_t space = text.rfind(' ');
  const std::string time = text.substr(0, space);
  const std::string zone = text.substr(space + 1);
  if (zone.starts_with('+') || zone.starts_with('-')) return time_in(time + zone).instant(Zone{});
  return time_in(time).instant(Zone::named(zone).value_or(Zone{}));
}

/// NaN and the infinities come as text.
double number_in(const json& value) {
  return value.is_string() ? std::stod(value.get<std::string>()) : value.get<double>();
}

void append_value(const json& value, Type type, arrow::ArrayBuilder& out) {
  if (value.is_null()) return must(out.AppendNull());
  if (std::exchange(type.list, false)) {
    auto& list = static_cast<arrow::ListBuilder&>(out);
    must(list.Append());
    for (const json& element : value) append_value(element, type, *list.value_builder());
    return;
  }
  const auto text = [&] { return value.is_string() ? value.get<std::string>() : value.dump(); };
  switch (type.kind) {
    case Kind::Boolean: return append<arrow::BooleanBuilder>(out, value.get<bool>());
    case Kind::Integer: return append<arrow::Int32Builder>(out, value.get<std::int32_t>());
    case Kind::BigInt: return append<arrow::Int64Builder>(out, value.get<std::int64_t>());
    case Kind::Decimal:
      return append<arrow::Decimal128Builder>(out, must(arrow::Decimal128::FromString(text())));
    case Kind::Real: return append<arrow::FloatBuilder>(out, static_cast<float>(number_in(value)));
    case Kind::Double: return append<arrow::DoubleBuilder>(out, number_in(value));
    case Kind::Date: {
      const auto day = std::chrono::floor<std::chrono::days>(time_in(text()).time);
      return append<arrow::Date32Builder>(
          out, static_cast<std::int32_t>(day.time_since_epoch().count()));
    }
    case Kind::Timestamp: return append<arrow::TimestampBuilder>(out, micros(time_in(text()).time));
    case Kind::TimestampTz: return append<arrow::TimestampBuilder>(out, micros(instant_in(text())));
    case Kind::Time:
      return append<arrow::Time64Builder>(out, micros(time_in("1970-01-01 " + text()).time));
    case Kind::Blob:
      return append<arrow::BinaryBuilder>(out, must(arrow::util::base64_decode(text())));
    default: return append<arrow::BinaryBuilder>(out, text());
  }
}

}  // namespace

std::string type_name(const Type& type) {
  if (Type element = type; std::exchange(element.list, false))
    return fmt::format("ARRAY({})", type_name(element));
  switch (type.kind) {
    case Kind::SmallInt: return "INTEGER";
    case Kind::Real: return "REAL";
    case Kind::Timestamp: return "TIMESTAMP(6)";
    case Kind::TimestampTz: return "TIMESTAMP(6) WITH TIME ZONE";
    case Kind::Time: return "TIME(6)";
    case Kind::Blob: return "VARBINARY";
    case Kind::Interval:
    case Kind::Json: return "VARCHAR";
    default: return type.name();
  }
}

Type type_named(std::string_view name) {
  static const std::map<std::string, Kind> kinds{{"boolean", Kind::Boolean},
                                                 {"tinyint", Kind::Integer},
                                                 {"smallint", Kind::Integer},
                                                 {"integer", Kind::Integer},
                                                 {"bigint", Kind::BigInt},
                                                 {"decimal", Kind::Decimal},
                                                 {"real", Kind::Real},
                                                 {"double", Kind::Double},
                                                 {"double precision", Kind::Double},
                                                 {"date", Kind::Date},
                                                 {"timestamp", Kind::Timestamp},
                                                 {"timestamp with time zone", Kind::TimestampTz},
                                                 {"time", Kind::Time},
                                                 {"varchar", Kind::Text},
                                                 {"char", Kind::Text},
                                                 {"unknown", Kind::Text},
                                                 {"varbinary", Kind::Blob},
                                                 {"uuid", Kind::Uuid}};
  std::string plain = fold_case(name);
  Type other{.kind = Kind::Other, .other = std::string(name)};
  if (plain.starts_with("array(")) {
    Type element = type_named(name.substr(6, name.size() - 7));
    return std::exchange(element.list, true) || element.kind == Kind::Other ? other : element;
  }
  Names sizes{""};
  if (const std::size_t open = plain.find('('); open != std::string::npos) {
    const std::size_t length = plain.find(')') - open + 1;
    sizes = split(plain.substr(open + 1, length - 2), ',');
    plain.erase(open, length);
  }
  if (!kinds.contains(plain)) return other;
  if (kinds.at(plain) != Kind::Decimal) return {.kind = kinds.at(plain)};
  return Type::decimal(parse_number<int>(sizes.front()).value_or(Type::kMaxPrecision),
                       parse_number<int>(trim(sizes.back())).value_or(0));
}

Batch to_batch(const json& rows, const Columns& columns) {
  BatchBuilder builder(columns);
  for (const json& row : rows) {
    for (std::size_t i = 0; i < columns.size(); ++i)
      append_value(row.at(i), columns[i].type, builder.column(i));
    builder.end_row(0);
  }
  return builder.finish();
}

}  // namespace tidemark::trino
