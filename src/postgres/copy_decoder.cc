#include "postgres/copy_decoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "postgres/types.h"
#include "rows/bytes.h"

namespace tidemark::postgres {
namespace {

constexpr std::string_view kSignature{"PGCOPY\n\377\r\n\0", 11};

[[noreturn]] void needs_text(const Column& column, const char* value) {
  throw Misfit(column, {.kind = Kind::Text}, value);
}

/// Moves a count from PostgreSQL's epoch to Arrow's, and keeps the infinities.
template <typename Integer>
Integer since_1970(Integer value, Integer shift, const Column& column) {
  constexpr Integer kInfinity = std::numeric_limits<Integer>::max();
  if (value == kInfinity) return kInfinity;
  if (value == std::numeric_limits<Integer>::min()) return -kInfinity;
  if (value >= kInfinity - shift) needs_text(column, "a time beyond the warehouse's range");
  return value + shift;
}

using Int128 = __int128_t;

constexpr auto kPowersOfTen = [] {
  std::array<Int128, Type::kMaxPrecision + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers.at(i) = powers.at(i - 1) * 10;
  return powers;
}();

arrow::Decimal128 decode_numeric(BigEndian in, const Column& column) {
  constexpr std::uint16_t kNegative = 0x4000;
  const int groups = in.read<std::uint16_t>();
  const int weight = in.read<std::int16_t>();
  const auto sign = in.read<std::uint16_t>();
  const int shown_scale = in.read<std::uint16_t>();
  if (sign != 0 && sign != kNegative) needs_text(column, "NaN or an infinity");

  const Type& type = column.type;
  Int128 value = 0;
  // Each group is four digits, worth 10^exponent of the column's smallest unit.
  for (int group = 0, exponent = (4 * weight) + type.scale; group < groups;
       ++group, exponent -= 4) {
    const int digits = in.read<std::uint16_t>();
    if (digits > 9999) throw_malformed();
    if (digits == 0) continue;
    if (exponent >= type.precision ||
        (exponent > type.precision - 4 && digits >= kPowersOfTen.at(type.precision - exponent))) {
      needs_text(column, "a number with too many digits");
    }
    if (exponent >= 0) {
      value += digits * kPowersOfTen.at(exponent);
      continue;
    }
    const int divisor = static_cast<int>(kPowersOfTen.at(std::min(-exponent, 4)));
    if (digits % divisor != 0) {
      Type needed = Type::decimal(Type::kMaxPrecision, std::max(shown_scale, type.scale + 1));
      needed.list = type.list && needed.kind == Kind::Decimal;
      throw Misfit(column, needed, "a number with more decimal places");
    }
    value += digits / divisor;
  }
  if (sign == kNegative) value = -value;
  return {static_cast<std::int64_t>(value >> 64), static_cast<std::uint64_t>(value)};
}

arrow::MonthDayNanoIntervalType::MonthDayNanos decode_interval(BigEndian in, const Column& column) {
  const auto micros = in.read<std::int64_t>();
  const auto days = in.read<std::int32_t>();
  const auto months = in.read<std::int32_t>();
  constexpr std::int64_t kLongest = std::numeric_limits<std::int64_t>::max() / 1000;
  if (micros > kLongest || micros < -kLongest) needs_text(column, "an interval that is too long");
  return {.months = months, .days = days, .nanoseconds = micros * 1000};
}

void decode_scalar(BigEndian in, const Column& column, arrow::ArrayBuilder& out) {
  switch (column.type.kind) {
    case Kind::Boolean: return append<arrow::BooleanBuilder>(out, in.read<std::uint8_t>() != 0);
    case Kind::SmallInt: return append<arrow::Int16Builder>(out, in.read<std::int16_t>());
    case Kind::Integer: return append<arrow::Int32Builder>(out, in.read<std::int32_t>());
    case Kind::BigInt: return append<arrow::Int64Builder>(out, in.read<std::int64_t>());
    case Kind::Decimal: return append<arrow::Decimal128Builder>(out, decode_numeric(in, column));
    case Kind::Real:
      return append<arrow::FloatBuilder>(out, std::bit_cast<float>(in.read<std::uint32_t>()));
    case Kind::Double:
      return append<arrow::DoubleBuilder>(out, std::bit_cast<double>(in.read<std::uint64_t>()));
    case Kind::Date:
      return append<arrow::Date32Builder>(
          out, since_1970(in.read<std::int32_t>(), kDaysFrom1970To2000, column));
    case Kind::Timestamp:
    case Kind::TimestampTz:
      return append<arrow::TimestampBuilder>(
          out, since_1970(in.read<std::int64_t>(), kMicrosFrom1970To2000, column));
    case Kind::Time: return append<arrow::Time64Builder>(out, in.read<std::int64_t>());
    case Kind::Interval:
      return append<arrow::MonthDayNanoIntervalBuilder>(out, decode_interval(in, column));
    default: return append<arrow::BinaryBuilder>(out, in.rest());
  }
}

/// Reads a value's length, and gives its bytes to `decode` unless it is NULL.
template <auto Decode>
void decode_field(BigEndian& in, const Column& column, arrow::ArrayBuilder& out) {
  const auto size = in.read<std::int32_t>();
  if (size == -1) return must(out.AppendNull());
  Decode(BigEndian(in.take(static_cast<std::uint32_t>(size))), column, out);
}

void decode_array(BigEndian in, const Column& column, arrow::ArrayBuilder& out) {
  auto& list = static_cast<arrow::ListBuilder&>(out);
  must(list.Append());
  const auto dimensions = in.read<std::int32_t>();
  in.take(8);  // Whether it has NULLs, and the element's type.
  if (dimensions == 0) return;
  if (dimensions != 1) needs_text(column, "an array of several dimensions");
  const auto count = in.read<std::uint32_t>();
  if (in.read<std::int32_t>() != 1) needs_text(column, "an array that does not start at 1");
  for (std::uint32_t i = 0; i < count; ++i) {
    decode_field<decode_scalar>(in, column, *list.value_builder());
  }
}

}  // namespace

void CopyDecoder::decode(std::string_view data) {
  BigEndian in(data);
  if (!past_header_) {
    if (in.take(kSignature.size()) != kSignature) throw_malformed();
    in.take(4);  // Flags.
    in.take(in.read<std::uint32_t>());
    past_header_ = true;
  }
  while (!in.rest().empty()) {
    const std::size_t before = in.rest().size();
    const auto fields = in.read<std::int16_t>();
    if (fields == -1) return;
    if (fields != std::ssize(columns_)) throw_malformed();
    for (std::size_t index = 0; const Column& column : columns_) {
      arrow::ArrayBuilder& out = builder_.column(index++);
      if (column.type.list) {
        decode_field<decode_array>(in, column, out);
      } else {
        decode_field<decode_scalar>(in, column, out);
      }
    }
    builder_.end_row(before - in.rest().size());
  }
}

}  // namespace tidemark::postgres
