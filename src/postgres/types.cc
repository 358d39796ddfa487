#include "postgres/types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tidemark::postgres {
namespace {

struct BuiltIn {
  Kind kind;
  std::string_view name;
  std::uint32_t oid;
  std::uint32_t array_oid;
};

// The first of each kind is the one that is written. `json` could not be compared.
// NOLINTBEGIN(modernize-use-designated-initializers)
constexpr std::array kBuiltIns{BuiltIn{Kind::Boolean, "boolean", 16, 1000},
                               BuiltIn{Kind::SmallInt, "smallint", 21, 1005},
                               BuiltIn{Kind::Integer, "integer", 23, 1007},
                               BuiltIn{Kind::BigInt, "bigint", 20, 1016},
                               BuiltIn{Kind::Decimal, "numeric", 1700, 1231},
                               BuiltIn{Kind::Real, "real", 700, 1021},
                               BuiltIn{Kind::Double, "double precision", 701, 1022},
                               BuiltIn{Kind::Date, "date", 1082, 1182},
                               BuiltIn{Kind::Timestamp, "timestamp", 1114, 1115},
                               BuiltIn{Kind::TimestampTz, "timestamptz", 1184, 1185},
                               BuiltIn{Kind::Time, "time", 1083, 1183},
                               BuiltIn{Kind::Interval, "interval", 1186, 1187},
                               BuiltIn{Kind::Text, "text", 25, 1009},
                               BuiltIn{Kind::Text, "varchar", 1043, 1015},
                               BuiltIn{Kind::Text, "bpchar", 1042, 1014},
                               BuiltIn{Kind::Text, "name", 19, 1003},
                               BuiltIn{Kind::Blob, "bytea", 17, 1001},
                               BuiltIn{Kind::Uuid, "uuid", 2950, 2951},
                               BuiltIn{Kind::Json, "jsonb", 3802, 3807},
                               BuiltIn{Kind::Json, "json", 114, 199}};
// NOLINTEND(modernize-use-designated-initializers)

const BuiltIn& built_in(Kind kind) { return *std::ranges::find(kBuiltIns, kind, &BuiltIn::kind); }

}  // namespace

std::string type_name(const Type& type) {
  if (type.kind == Kind::Other) return type.other;
  return fmt::format(
      "{}{}{}", built_in(type.kind).name,
      type.kind == Kind::Decimal ? fmt::format("({},{})", type.precision, type.scale) : "",
      type.list ? "[]" : "");
}

std::string wire_type(const Type& type) {
  const bool is_text =
      type.kind == Kind::Uuid || type.kind == Kind::Json || type.kind == Kind::Other;
  return fmt::format("{}{}", built_in(is_text ? Kind::Text : type.kind).name,
                     type.list ? "[]" : "");
}

std::uint32_t oid_of(Kind kind) { return built_in(kind).oid; }

std::optional<Type> type_with(std::uint32_t oid, int modifier) {
  const auto* found = std::ranges::find_if(
      kBuiltIns, [&](const BuiltIn& each) { return each.oid == oid || each.array_oid == oid; });
  if (found == kBuiltIns.end()) return std::nullopt;
  Type type{.kind = found->kind, .list = found->array_oid == oid};
  if (type.kind != Kind::Decimal) return type;
  type.precision = (modifier - 4) >> 16;
  type.scale = (modifier - 4) & 0xffff;
  const bool fits = type.precision <= Type::kMaxPrecision && type.scale <= type.precision;
  return fits ? std::optional(type) : std::nullopt;
}

}  // namespace tidemark::postgres
