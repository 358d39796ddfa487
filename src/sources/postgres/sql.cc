#include "sources/postgres/sql.h"

#include <fmt/format.h>

#include "postgres/digests.h"
#include "postgres/types.h"
#include "sql/sql.h"

namespace tidemark::postgres {
namespace {

std::string mark_literal(const Column& stamp, Mark mark) {
  if (stamp.type.is_number()) return std::to_string(mark);
  return stamp.type.is(Kind::TimestampTz) ? sql::literal(instant_at(mark))
                                          : sql::literal(wall_time_at(mark));
}

class PostgresSql final : public SourceSql {
 public:
  [[nodiscard]] std::string value(const SourceColumn& column, const Column& wanted) const override {
    std::string name = sql::quote(column.name);
    if (column.foreign && !wanted.type.list) {
      // concat() writes a value as the server shows it, where a cast would trim or add to it.
      return fmt::format("CASE WHEN num_nulls({0}) = 0 THEN concat({0}) END", name);
    }
    if (column.type.is(Kind::Boolean) && wanted.type.is_integer()) name += "::integer";
    return fmt::format("CAST({} AS {})", name, wire_type(wanted.type));
  }

  [[nodiscard]] std::string within(const Column& stamp, MarkRange range) const override {
    const std::string name = sql::quote(stamp.name);
    Names bounds{name + " IS NOT NULL"};
    if (range.from != MarkRange::kLowest) {
      bounds.push_back(name + " >= " + mark_literal(stamp, range.from));
    }
    if (range.to != MarkRange::kHighest) {
      bounds.push_back(name + " < " + mark_literal(stamp, range.to));
    }
    return "(" + join(bounds, " AND ") + ")";
  }

  [[nodiscard]] std::string highest(const Column& stamp) const override {
    const std::string name = sql::quote(stamp.name);
    return stamp.type.is_number()
               ? fmt::format("floor(max({})::numeric)::bigint", name)
               : fmt::format("floor(extract(epoch FROM max({})) * 1000000)::bigint", name);
  }

  [[nodiscard]] std::string slot(const Column& stamp) const override {
    return fmt::format("floor(date_part('epoch', {}) / {})::bigint", sql::quote(stamp.name),
                       kSlot / std::chrono::seconds{1});
  }

  [[nodiscard]] const sql::Digests* digests() const override {
    return &postgres::digests(sql::Recipe::Md5);
  }
};

}  // namespace

const SourceSql& source_sql() {
  static const PostgresSql instance;
  return instance;
}

}  // namespace tidemark::postgres
