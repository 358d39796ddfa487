#include "sources/postgres/sql.h"

#include <fmt/format.h>

#include "postgres/digests.h"
#include "postgres/types.h"
#include "sql/sql.h"

namespace tidemark::postgres {
namespace {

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

  [[nodiscard]] std::string extreme(std::string_view aggregate,
                                    const SourceColumn& stamp) const override {
    const std::string value = SourceSql::extreme(aggregate, stamp);
    return stamp.type.is_number()
               ? fmt::format("floor({}::numeric)::bigint::text", value)
               : fmt::format("floor(extract(epoch FROM {}) * 1000000)::bigint::text", value);
  }

  [[nodiscard]] std::optional<std::string> impatience() const override {
    return "SET lock_timeout = '5s'";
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
