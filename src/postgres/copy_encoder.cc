#include "postgres/copy_encoder.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>

#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <limits>

#include "postgres/types.h"

namespace tidemark::postgres {
namespace {

/// Bytes in network order. It is several times as fast as appending to a string.
class Output {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  void put(std::string_view bytes) {
    if (size_ + bytes.size() > bytes_.size()) bytes_.resize((size_ + bytes.size()) * 2);
    std::memcpy(bytes_.data() + size_, bytes.data(), bytes.size());
    size_ += bytes.size();
  }

  void put(std::integral auto number) {
    number = big_endian(number);
    put({reinterpret_cast<const char*>(&number), sizeof number});
  }

  /// A field: the length of what `write` puts, and then that.
  void field(auto write) {
    put(std::int32_t{0});
    const std::size_t start = size_;
    write();
    const auto length = big_endian(static_cast<std::int32_t>(size_ - start));
    std::memcpy(&bytes_[start - sizeof length], &length, sizeof length);
  }

  /// Valid until more is put.
  std::string_view take() { return {bytes_.data(), std::exchange(size_, 0)}; }

 private:
  template <typename Integer>
  static Integer big_endian(Integer number) {
    return std::endian::native == std::endian::big ? number : std::byteswap(number);
  }

  std::string bytes_;
  std::size_t size_ = 0;
};

template <typename Array>
auto value_of(const arrow::Array& array, std::int64_t row) {
  return static_cast<const Array&>(array).GetView(row);
}

/// Moves a count from Arrow's epoch to PostgreSQL's, and keeps the infinities.
template <typename Integer>
Integer since_2000(Integer value, Integer shift) {
  using Limits = std::numeric_limits<Integer>;
  if (value == Limits::max()) return value;
  return value <= Limits::min() + shift ? Limits::min() : value - shift;
}

/// Groups of four digits, counted from the decimal point. The server drops those that are zero.
template <typename Unsigned>
void put_numeric(Output& out, Unsigned digits, bool negative, int scale) {
  constexpr std::array<unsigned, 5> kPowers{1, 10, 100, 1000, 10'000};
  std::array<std::uint16_t, 12> groups{};
  int count = 0;
  if (const int odd = scale % 4; odd > 0) {
    groups[count++] = static_cast<std::uint16_t>(digits % kPowers[odd] * kPowers[4 - odd]);
    digits /= kPowers[odd];
  }
  for (; digits > 0; digits /= 10'000)
    groups[count++] = static_cast<std::uint16_t>(digits % 10'000);
  out.put(static_cast<std::int16_t>(count));
  out.put(static_cast<std::int16_t>(count - ((scale + 3) / 4) - 1));
  out.put(static_cast<std::uint16_t>(negative ? 0x4000 : 0));
  out.put(static_cast<std::int16_t>(scale));
  while (count > 0) out.put(groups[--count]);
}

void put_decimal(Output& out, std::string_view bytes, int scale) {
  __int128_t value = 0;
  std::memcpy(&value, bytes.begin(), sizeof value);
  const auto digits = static_cast<__uint128_t>(value < 0 ? -value : value);
  if (digits >> 64 != 0) return put_numeric(out, digits, value < 0, scale);
  put_numeric(out, static_cast<std::uint64_t>(digits), value < 0, scale);
}

void put_uuid(Output& out, std::string_view text, const Column& column) {
  std::string hex(text);
  std::erase(hex, '-');
  if (hex.size() != 32 || hex.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
    throw Misfit(column, {.kind = Kind::Text}, "text that is no UUID");
  }
  for (const char* half : {hex.data(), hex.data() + 16}) {
    std::uint64_t bits = 0;
    std::from_chars(half, half + 16, bits, 16);
    out.put(bits);
  }
}

void put_scalar(Output& out, const arrow::Array& array, std::int64_t row, const Column& column) {
  switch (column.type.kind) {
    case Kind::Boolean:
      return out.put(static_cast<std::uint8_t>(value_of<arrow::BooleanArray>(array, row)));
    case Kind::SmallInt: return out.put(value_of<arrow::Int16Array>(array, row));
    case Kind::Integer: return out.put(value_of<arrow::Int32Array>(array, row));
    case Kind::BigInt: return out.put(value_of<arrow::Int64Array>(array, row));
    case Kind::Decimal:
      return put_decimal(out, value_of<arrow::Decimal128Array>(array, row), column.type.scale);
    case Kind::Real:
      return out.put(std::bit_cast<std::uint32_t>(value_of<arrow::FloatArray>(array, row)));
    case Kind::Double:
      return out.put(std::bit_cast<std::uint64_t>(value_of<arrow::DoubleArray>(array, row)));
    case Kind::Date:
      return out.put(since_2000(value_of<arrow::Date32Array>(array, row), kDaysFrom1970To2000));
    case Kind::Timestamp:
    case Kind::TimestampTz:
      return out.put(
          since_2000(value_of<arrow::TimestampArray>(array, row), kMicrosFrom1970To2000));
    case Kind::Time: return out.put(value_of<arrow::Time64Array>(array, row));
    case Kind::Interval: {
      const auto interval = value_of<arrow::MonthDayNanoIntervalArray>(array, row);
      out.put(interval.nanoseconds / 1000);
      out.put(interval.days);
      return out.put(interval.months);
    }
    case Kind::Uuid: return put_uuid(out, value_of<arrow::BinaryArray>(array, row), column);
    case Kind::Json: out.put(std::uint8_t{1}); [[fallthrough]];  // The version of jsonb.
    default: return out.put(value_of<arrow::BinaryArray>(array, row));
  }
}

template <auto Put>
void put_field(Output& out, const arrow::Array& array, std::int64_t row, const Column& column) {
  if (array.IsNull(row)) return out.put(std::int32_t{-1});
  out.field([&] { Put(out, array, row, column); });
}

void put_array(Output& out, const arrow::Array& array, std::int64_t row, const Column& column) {
  const auto& list = static_cast<const arrow::ListArray&>(array);
  const std::int32_t count = list.value_length(row);
  out.put(std::int32_t{1});  // Dimensions.
  out.put(std::int32_t{0});  // The server finds the NULLs by itself.
  out.put(oid_of(column.type.kind));
  out.put(count);
  out.put(std::int32_t{1});  // The first index.
  for (std::int32_t i = 0; i < count; ++i) {
    put_field<put_scalar>(out, *list.values(), list.value_offset(row) + i, column);
  }
}

}  // namespace

void CopyEncoder::encode(const Batch& batch,
                         const std::function<void(std::string_view)>& send) const {
  constexpr std::size_t kPieceBytes = 64 << 10;
  const arrow::ArrayVector& arrays = batch->columns();
  Output out;
  for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
    out.put(static_cast<std::int16_t>(row_.size()));
    for (const std::size_t index : row_) {
      if (const Column& column = columns_[index]; column.type.list) {
        put_field<put_array>(out, *arrays[index], row, column);
      } else {
        put_field<put_scalar>(out, *arrays[index], row, column);
      }
    }
    if (out.size() >= kPieceBytes) send(out.take());
  }
  send(out.take());
}

}  // namespace tidemark::postgres
