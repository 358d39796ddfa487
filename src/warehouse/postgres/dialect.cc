#include "warehouse/postgres/dialect.h"

#include <fmt/format.h>

#include "postgres/digests.h"
#include "postgres/types.h"
#include "sql/sql.h"
#include "sql/tokens.h"
#include "warehouse/postgres/session.h"

namespace tidemark::postgres {
namespace {

/// The cast stands outside the CASE, where no constant can be folded into an error.
std::string cast_if_valid(const std::string& value, const std::string& type) {
  return fmt::format("CASE WHEN pg_input_is_valid(({0})::text, {1}) THEN ({0})::text END::{2}",
                     value, sql::literal(type), type);
}

class PostgresDialect final : public Dialect {
 public:
  using Dialect::Dialect;

  [[nodiscard]] std::string type_name(const Type& type) const override {
    return postgres::type_name(type);
  }

  [[nodiscard]] std::string stored_name(const std::string& name) const override {
    return shortened(name);
  }

  [[nodiscard]] std::string users_sql(const std::string& text, const Names& names) const override {
    sql::Tokens tokens(text);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (!tokens.is_reference(at)) continue;
      const auto meant = find_name(names, tokens[at].name());
      if (meant && names[*meant] != tokens[at].name())
        tokens.replace(at, sql::quote(names[*meant]));
    }
    return sql::enclosed(tokens.spelled());
  }

  [[nodiscard]] std::string period(const std::string& instant, Period period) const override {
    return fmt::format("CASE WHEN isfinite({1}) THEN date_trunc('{0}', {1}) END", name_of(period),
                       instant);
  }

  [[nodiscard]] std::string micros(const std::string& instant) const override {
    return fmt::format("CASE WHEN isfinite({0}) THEN (extract(epoch FROM {0}) * 1e6)::bigint END",
                       instant);
  }

  /// An interval is multiplied as a double, which is exact for whole seconds.
  [[nodiscard]] std::string from_micros(const std::string& number) const override {
    return fmt::format("(to_timestamp(({0}) / 1000000) + ({0}) % 1000000 * INTERVAL '1 us')",
                       number);
  }

  /// extract() would give a `numeric`, at several times the cost.
  [[nodiscard]] std::string date_part(std::string_view part,
                                      const std::string& day) const override {
    return fmt::format("date_part('{}', {})::integer", part, day);
  }

  [[nodiscard]] std::string days(WallTime first, WallTime last) const override {
    return fmt::format("SELECT d::date AS day FROM generate_series({}, {}, INTERVAL '1 day') t(d)",
                       sql::literal(first), sql::literal(last));
  }

  [[nodiscard]] std::string bytewise(const std::string& text) const override {
    return text + R"( COLLATE "C")";
  }

  [[nodiscard]] std::string try_cast(const std::string& value, const Type& type) const override {
    if (type.is(Kind::Text)) return fmt::format("({})::text", value);
    // As text, 7.0 is no integer.
    return cast_if_valid(
        type.is_integer() ? fmt::format("round({})", cast_if_valid(value, "numeric")) : value,
        type_name(type));
  }

  [[nodiscard]] std::string json_object(const Columns& columns) const override {
    return fmt::format("(SELECT row_to_json(__object)::text FROM (SELECT {}) __object)",
                       sql::list(names_of(columns)));
  }

  [[nodiscard]] const sql::Digests& digests(sql::Recipe recipe) const override {
    return postgres::digests(recipe);
  }

 protected:
  [[nodiscard]] std::string zoned(const std::string& timestamp,
                                  const std::string& in_zone) const override {
    if (in_zone == zone()) return fmt::format("CAST({} AS timestamptz)", timestamp);
    return fmt::format("({} AT TIME ZONE {})", timestamp, sql::literal(in_zone));
  }
};

}  // namespace

std::unique_ptr<Dialect> make_dialect(const Zone& zone) {
  return std::make_unique<PostgresDialect>(zone);
}

}  // namespace tidemark::postgres
