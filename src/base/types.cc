#include "base/types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

namespace tidemark {
namespace {

constexpr std::array<std::string_view, 16> kKindNames{
    "BOOLEAN", "SMALLINT", "INTEGER", "BIGINT",    "DECIMAL",
    "FLOAT",   "DOUBLE",   "DATE",    "TIMESTAMP", "TIMESTAMP WITH TIME ZONE",
    "TIME",    "INTERVAL", "VARCHAR", "BLOB",      "UUID",
    "JSON"};

int whole_digits(const Type& type) {
  switch (type.kind) {
    case Kind::SmallInt: return 5;
    case Kind::Integer: return 10;
    case Kind::BigInt: return 19;
    default: return type.precision - type.scale;
  }
}

Type wider_number(const Type& left, const Type& right) {
  if (left.is_float() || right.is_float()) return {.kind = Kind::Double};
  if (left.is_integer() && right.is_integer()) return left.kind > right.kind ? left : right;
  const int scale = std::max(left.scale, right.scale);
  const int digits = std::max(whole_digits(left), whole_digits(right)) + scale;
  // A decimal without a declared size has the most digits, and gives up whole ones for scale.
  return Type::decimal(std::min(digits, Type::kMaxPrecision), scale);
}

}  // namespace

Type Type::decimal(int precision, int scale) {
  precision = std::max({precision, scale, 1});
  if (precision > kMaxPrecision) return {};
  return {.kind = Kind::Decimal, .precision = precision, .scale = scale};
}

Type Type::parse(std::string_view name) {
  const bool list = name.ends_with("[]");
  const std::string_view element = name.substr(0, name.size() - (list ? 2 : 0));
  constexpr std::string_view kDecimal = "DECIMAL(";
  if (element.starts_with(kDecimal) && element.ends_with(')')) {
    const Names sizes =
        split(element.substr(kDecimal.size(), element.size() - kDecimal.size() - 1), ',');
    return {.kind = Kind::Decimal,
            .precision = parse_number<int>(sizes.front()).value_or(kMaxPrecision),
            .scale = parse_number<int>(sizes.back()).value_or(0),
            .list = list};
  }
  const auto* known = std::ranges::find(kKindNames, element);
  if (known == kKindNames.end()) return {.kind = Kind::Other, .other = std::string(name)};
  return {.kind = static_cast<Kind>(known - kKindNames.begin()), .list = list};
}

std::string Type::name() const {
  if (kind == Kind::Other) return other;
  return fmt::format("{}{}{}", kKindNames.at(std::to_underlying(kind)),
                     kind == Kind::Decimal ? fmt::format("({},{})", precision, scale) : "",
                     list ? "[]" : "");
}

Type wider(const Type& left, const Type& right) {
  if (left == right) return left;
  if (left.list && right.list) {
    const auto element = [](Type type) {
      type.list = false;
      return type;
    };
    Type list = wider(element(left), element(right));
    list.list = true;
    return list;
  }
  if (left.is_number() && right.is_number()) return wider_number(left, right);
  if (left.is_time() && right.is_time()) return left.kind > right.kind ? left : right;
  if (left.is(Kind::Boolean) && right.is_integer()) return right;
  if (right.is(Kind::Boolean) && left.is_integer()) return left;
  return {};
}

Names names_of(const Columns& columns) {
  Names names;
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

const Column* find_column(const Columns& columns, std::string_view name) {
  const auto index = find_name(names_of(columns), name);
  return index ? &columns[*index] : nullptr;
}

Columns pick(const Columns& columns, const Names& names) {
  Columns picked;
  for (const std::string& name : names) {
    const Column* column = find_column(columns, name);
    if (column == nullptr) throw std::logic_error("no column " + name);
    picked.push_back(*column);
  }
  return picked;
}

Columns operator+(Columns left, const Columns& right) {
  left.append_range(right);
  return left;
}

}  // namespace tidemark
