#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace tidemark {

enum class Kind : std::uint8_t {
  Boolean,
  SmallInt,
  Integer,
  BigInt,
  Decimal,
  Real,
  Double,
  Date,
  Timestamp,
  TimestampTz,
  Time,
  Interval,
  Text,
  Blob,
  Uuid,
  Json,
  Other,  ///< A type of the warehouse that only a user's expression can produce.
};

/// A column's type, the same for every source and warehouse.
struct Type {
  static constexpr int kMaxPrecision = 38;

  Kind kind = Kind::Text;
  int precision = 0;
  int scale = 0;
  bool list = false;  ///< A list of values of this kind.
  std::string other;  ///< The warehouse's name for a Kind::Other.

  /// Text, if no decimal has that many digits.
  static Type decimal(int precision, int scale);
  /// The inverse of name(). An unknown name is a Kind::Other.
  static Type parse(std::string_view name);
  /// The usual SQL spelling.
  [[nodiscard]] std::string name() const;

  [[nodiscard]] bool is(Kind wanted) const { return !list && kind == wanted; }
  [[nodiscard]] bool is_integer() const { return between(Kind::SmallInt, Kind::BigInt); }
  [[nodiscard]] bool is_float() const { return between(Kind::Real, Kind::Double); }
  [[nodiscard]] bool is_number() const { return between(Kind::SmallInt, Kind::Double); }
  [[nodiscard]] bool is_time() const { return between(Kind::Date, Kind::TimestampTz); }
  /// Text counts, because SQLite and files keep their times as text.
  [[nodiscard]] bool can_be_time() const { return is_time() || is(Kind::Text); }

  bool operator==(const Type&) const = default;

 private:
  [[nodiscard]] bool between(Kind first, Kind last) const {
    return !list && kind >= first && kind <= last;
  }
};

/// The narrowest type that holds the values of both. Text holds everything.
Type wider(const Type& left, const Type& right);

struct Column {
  std::string name;
  Type type;
  std::string zone = "UTC";  ///< The zone in which its zoneless times are read.

  bool operator==(const Column&) const = default;
};

using Columns = std::vector<Column>;

Names names_of(const Columns& columns);
/// The column that has this name in any letter case, or null.
const Column* find_column(const Columns& columns, std::string_view name);
/// The named columns, in the order of `names`. They must exist.
Columns pick(const Columns& columns, const Names& names);
Columns operator+(Columns left, const Columns& right);

}  // namespace tidemark
