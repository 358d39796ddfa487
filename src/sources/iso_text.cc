#include "sources/iso_text.h"

#include <arrow/util/utf8.h>
#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

using namespace std::chrono;

/// The type that a number needs, or text if it is none.
Type type_for(std::string_view text) {
  arrow::Decimal128 value;
  std::int32_t precision = 0;
  std::int32_t scale = 0;
  if (parse_number(text)) return {.kind = Kind::BigInt};
  if (!arrow::Decimal128::FromString(text, &value, &precision, &scale).ok()) return {};
  return Type::decimal(precision, scale);
}

template <typename Builder>
void append_number(std::string_view text, const Column& column, arrow::ArrayBuilder& out) {
  const auto number = parse_number<typename Builder::value_type>(text);
  if (!number) throw_misfit(text, column, type_for(text));
  append<Builder>(out, *number);
}

void append_decimal(std::string_view text, const Column& column, arrow::ArrayBuilder& out) {
  const Type& type = column.type;
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative ? 1 : 0);
  const std::size_t point = std::min(digits.find('.'), digits.size());
  std::string_view whole = digits.substr(0, point);
  std::string_view fraction = digits.substr(std::min(point + 1, digits.size()));
  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  if (std::ssize(whole) > type.precision - type.scale || std::ssize(fraction) > type.scale) {
    throw_misfit(text, column, type_for(text));
  }
  __int128_t value = 0;
  for (const std::string_view part : {whole, fraction}) {
    for (const char digit : part) {
      if (digit < '0' || digit > '9') throw_misfit(text, column);
      value = (value * 10) + (digit - '0');
    }
  }
  for (auto places = std::ssize(fraction); places < type.scale; ++places) value *= 10;
  if (negative) value = -value;
  append<arrow::Decimal128Builder>(out, arrow::Decimal128(static_cast<std::int64_t>(value >> 64),
                                                          static_cast<std::uint64_t>(value)));
}

void append_boolean(std::string_view text, const Column& column, arrow::ArrayBuilder& out) {
  const bool truth = text == "1" || text == "t" || text == "true";
  if (!truth && text != "0" && text != "f" && text != "false") {
    throw_misfit(text, column, type_for(text));
  }
  append<arrow::BooleanBuilder>(out, truth);
}

void append_text(std::string_view text, const Column& column, arrow::ArrayBuilder& out) {
  [[maybe_unused]] static const bool ready = (arrow::util::InitializeUTF8(), true);
  if (!arrow::util::ValidateUTF8(text)) {
    throw Error(Fault::Data,
                fmt::format("column '{}' holds bytes that are not UTF-8: {:?}", column.name,
                            text.substr(0, 60)),
                "Mend the value, or read the column through a query with hex().");
  }
  append<arrow::BinaryBuilder>(out, text);
}

}  // namespace

void throw_misfit(std::string_view text, const Column& column, Type needed) {
  needed.list = column.type.list && needed.kind != Kind::Text;
  throw Misfit(column, needed, fmt::format("{:?}", text.substr(0, 60)));
}

std::optional<Duration> parse_clock_time(std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  const std::size_t colon = std::min(text.find(':'), text.size());
  const auto whole_hours = parse_number<std::uint32_t>(text.substr(0, colon));
  const auto rest = parse_time(fmt::format("1970-01-01 00{}", text.substr(colon)));
  constexpr std::uint32_t kMostHours = 2'562'046;  // As nanoseconds, they must fit 64 bits.
  if (!whole_hours || *whole_hours > kMostHours || !rest || rest->offset || !rest->exact) {
    return std::nullopt;
  }
  return (hours{*whole_hours} + rest->time.time_since_epoch()) * (negative ? -1 : 1);
}

void append_time(const WrittenTime& written, const Column& column, arrow::ArrayBuilder& out) {
  if (column.type.kind == Kind::TimestampTz) {
    const Zone zone = written.offset ? Zone{} : Zone::named(column.zone).value_or(Zone{});
    return append<arrow::TimestampBuilder>(out, micros(written.instant(zone)));
  }
  if (written.offset) throw_misfit(format_time(written.time), column, {.kind = Kind::TimestampTz});
  if (column.type.kind == Kind::Timestamp) {
    return append<arrow::TimestampBuilder>(out, micros(written.time));
  }
  const auto day = floor<days>(written.time);
  if (day != written.time)
    throw_misfit(format_time(written.time), column, {.kind = Kind::Timestamp});
  append<arrow::Date32Builder>(out, static_cast<std::int32_t>(day.time_since_epoch().count()));
}

void append_iso_text(std::string_view text, const Column& column, arrow::ArrayBuilder& out) {
  switch (column.type.kind) {
    case Kind::Boolean: return append_boolean(text, column, out);
    case Kind::SmallInt: return append_number<arrow::Int16Builder>(text, column, out);
    case Kind::Integer: return append_number<arrow::Int32Builder>(text, column, out);
    case Kind::BigInt: return append_number<arrow::Int64Builder>(text, column, out);
    case Kind::Real: return append_number<arrow::FloatBuilder>(text, column, out);
    case Kind::Double: return append_number<arrow::DoubleBuilder>(text, column, out);
    case Kind::Decimal: return append_decimal(text, column, out);
    case Kind::Date:
    case Kind::Timestamp:
    case Kind::TimestampTz: {
      const auto written = parse_time(text);
      if (!written || !written->exact) throw_misfit(text, column);
      return append_time(*written, column, out);
    }
    case Kind::Time: {
      const auto time = parse_clock_time(text);
      if (!time || *time < 0us || *time > 24h) throw_misfit(text, column);
      return append<arrow::Time64Builder>(out, time->count());
    }
    case Kind::Blob: return append<arrow::BinaryBuilder>(out, text);
    case Kind::Text:
    case Kind::Uuid:
    case Kind::Json: return append_text(text, column, out);
    default: throw_misfit(text, column);
  }
}

}  // namespace tidemark
