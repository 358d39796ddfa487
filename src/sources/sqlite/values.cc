#include "sources/sqlite/values.h"

#include <arrow/util/utf8.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sources/sqlite/database.h"

namespace tidemark::sqlite {
namespace {

using namespace std::chrono;

bool is(sqlite3_value* value, int storage) { return sqlite3_value_type(value) == storage; }
bool is_number(sqlite3_value* value) {
  return is(value, SQLITE_INTEGER) || is(value, SQLITE_FLOAT);
}

std::string number_text(sqlite3_value* value) {
  return is(value, SQLITE_FLOAT) ? fmt::to_string(sqlite3_value_double(value))
                                 : fmt::to_string(sqlite3_value_int64(value));
}

[[noreturn]] void misfit(sqlite3_value* value, const Column& column, const Type& needed) {
  constexpr std::size_t kShown = 60;
  if (is(value, SQLITE_BLOB)) throw Misfit(column, needed, "a blob");
  throw Misfit(column, needed,
               is_number(value) ? number_text(value)
                                : fmt::format("{:?}", bytes_of(value).substr(0, kShown)));
}

struct ExactNumber {
  arrow::Decimal128 value;
  Type type;
};

std::optional<ExactNumber> exact_number(std::string_view text) {
  arrow::Decimal128 value;
  std::int32_t precision = 0;
  std::int32_t scale = 0;
  if (!arrow::Decimal128::FromString(text, &value, &precision, &scale).ok()) return std::nullopt;
  const Type type = Type::decimal(precision, scale);
  return type.is(Kind::Decimal) ? std::optional(ExactNumber{.value = value, .type = type})
                                : std::nullopt;
}

arrow::Decimal128 decimal_of(sqlite3_value* value, const Column& column) {
  const Type& type = column.type;
  if (!is_number(value)) misfit(value, column, {});
  auto number = exact_number(number_text(value));
  if (number && number->type.scale > type.scale) {
    // Arithmetic leaves noise beyond the 15 digits that SQLite itself shows: 0.1 + 0.2 is 0.3.
    const auto shown = exact_number(fmt::format("{:.15g}", sqlite3_value_double(value)));
    if (shown && shown->type.scale + 4 < number->type.scale) number = shown;
  }
  if (!number) misfit(value, column, {.kind = Kind::Double});
  if (number->type.scale > type.scale ||
      number->type.precision - number->type.scale > type.precision - type.scale) {
    if (number->value != 0) misfit(value, column, number->type);
  }
  return number->value.IncreaseScaleBy(type.scale - number->type.scale);
}

std::int64_t integer_of(sqlite3_value* value, const Column& column) {
  if (is(value, SQLITE_INTEGER)) return sqlite3_value_int64(value);
  if (!is(value, SQLITE_FLOAT)) misfit(value, column, {});
  const double real = sqlite3_value_double(value);
  if (real == std::trunc(real) && std::abs(real) < 0x1p53) return sqlite3_value_int64(value);
  const auto number = exact_number(number_text(value));
  misfit(value, column, number ? number->type : Type{.kind = Kind::Double});
}

double double_of(sqlite3_value* value, const Column& column) {
  const double real = sqlite3_value_double(value);
  if (is(value, SQLITE_FLOAT) || (is(value, SQLITE_INTEGER) && std::abs(real) < 0x1p53))
    return real;
  misfit(value, column, {});
}

bool boolean_of(sqlite3_value* value, const Column& column) {
  const std::string text = is_number(value) ? number_text(value) : fold_case(bytes_of(value));
  if (text == "1" || text == "true" || text == "t") return true;
  if (text == "0" || text == "false" || text == "f") return false;
  misfit(value, column, {.kind = is(value, SQLITE_INTEGER) ? Kind::BigInt : Kind::Text});
}

void append_time(sqlite3_value* value, const Column& column, const Zone& zone,
                 arrow::ArrayBuilder& out) {
  const auto written = time_of(value);
  if (!written || !written->exact) misfit(value, column, {});
  if (column.type.is(Kind::TimestampTz)) {
    return append<arrow::TimestampBuilder>(out, micros(written->instant(zone)));
  }
  // A number is in UTC, which needs no saying where the column's zone is UTC too.
  const bool zoneless = !written->offset || (is_number(value) && zone.name() == "UTC");
  if (!zoneless) misfit(value, column, {.kind = Kind::TimestampTz});
  if (column.type.is(Kind::Timestamp)) {
    return append<arrow::TimestampBuilder>(out, micros(written->time));
  }
  const auto day = floor<days>(written->time);
  if (day != written->time) misfit(value, column, {.kind = Kind::Timestamp});
  append<arrow::Date32Builder>(out, static_cast<std::int32_t>(day.time_since_epoch().count()));
}

void append_text(sqlite3_value* value, const Column& column, arrow::ArrayBuilder& out) {
  if (is_number(value)) return append<arrow::BinaryBuilder>(out, number_text(value));
  const std::string_view text = bytes_of(value);
  if (column.type.is(Kind::Text) && !arrow::util::ValidateUTF8(text)) {
    throw Error(Fault::Data,
                fmt::format("column '{}' holds bytes that are not UTF-8: {:?}", column.name,
                            text.substr(0, 60)),
                "Mend the value, or read the column through a query with hex().");
  }
  append<arrow::BinaryBuilder>(out, text);
}

Type numeric_type(std::string_view declaration) {
  const std::size_t open = declaration.find('(');
  if (open == std::string_view::npos) return Type::decimal(Type::kMaxPrecision, 0);
  const Names sizes = split(declaration.substr(open + 1, declaration.find(')') - open - 1), ',');
  const auto size = [&](std::size_t index, int otherwise) {
    const auto number = index < sizes.size() ? parse_number<std::uint8_t>(trim(sizes[index])) : 0;
    return std::min(number.value_or(0) == 0 ? otherwise : int{*number}, Type::kMaxPrecision);
  };
  return Type::decimal(size(0, Type::kMaxPrecision), size(1, 0));
}

}  // namespace

std::optional<Type> declared_type(std::string_view declaration) {
  // SQLite's own rules for affinity, in its order, and then the names that it leaves to users.
  constexpr std::array<std::pair<std::string_view, Kind>, 14> kWords{{
      {"int", Kind::BigInt},
      {"char", Kind::Text},
      {"clob", Kind::Text},
      {"text", Kind::Text},
      {"blob", Kind::Blob},
      {"real", Kind::Double},
      {"floa", Kind::Double},
      {"doub", Kind::Double},
      {"bool", Kind::Boolean},
      {"timestamptz", Kind::TimestampTz},
      {"with time zone", Kind::TimestampTz},
      {"timestamp", Kind::Timestamp},
      {"datetime", Kind::Timestamp},
      {"date", Kind::Date},
  }};
  const std::string name = fold_case(declaration);
  for (const auto& [word, kind] : kWords) {
    if (name.contains(word)) return Type{.kind = kind};
  }
  if (name.contains("num") || name.contains("dec") || name.contains("money"))
    return numeric_type(name);
  return std::nullopt;
}

std::optional<WrittenTime> time_of(sqlite3_value* value) {
  if (is(value, SQLITE_TEXT)) return parse_time(bytes_of(value));
  if (!is_number(value)) return std::nullopt;
  // The ranges are those of SQLite's `auto` modifier.
  constexpr double kLastJulianDay = 5'373'484.5;
  constexpr double kJulianDayOf1970 = 2'440'587.5;
  constexpr double kFirstSecond = -62'135'596'800;
  constexpr double kLastSecond = 253'402'300'799;
  const double number = sqlite3_value_double(value);
  if (number >= 1'721'425.5 && number < kLastJulianDay) {
    const duration<double, days::period> since_1970{number - kJulianDayOf1970};
    return WrittenTime{.time = WallTime{round<milliseconds>(since_1970)}, .offset = 0us};
  }
  if (number < kFirstSecond || number > kLastSecond) return std::nullopt;
  const double whole = std::floor(number);
  return WrittenTime{.time = WallTime{seconds{std::llround(whole)} +
                                      round<Duration>(duration<double>{number - whole})},
                     .offset = 0us};
}

void append_value(sqlite3_value* value, const Column& column, const Zone& zone,
                  arrow::ArrayBuilder& out) {
  if (is(value, SQLITE_NULL)) return must(out.AppendNull());
  switch (column.type.kind) {
    case Kind::Boolean: return append<arrow::BooleanBuilder>(out, boolean_of(value, column));
    case Kind::BigInt: return append<arrow::Int64Builder>(out, integer_of(value, column));
    case Kind::Decimal: return append<arrow::Decimal128Builder>(out, decimal_of(value, column));
    case Kind::Double: return append<arrow::DoubleBuilder>(out, double_of(value, column));
    case Kind::Date:
    case Kind::Timestamp:
    case Kind::TimestampTz: return append_time(value, column, zone, out);
    case Kind::Text:
    case Kind::Blob: return append_text(value, column, out);
    default:  // The feed was first loaded from another kind of source.
      misfit(value, column, {.kind = column.type.is_number() ? Kind::BigInt : Kind::Text});
  }
}

}  // namespace tidemark::sqlite
