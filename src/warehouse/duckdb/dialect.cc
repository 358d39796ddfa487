#include "warehouse/duckdb/dialect.h"

#include <fmt/format.h>

#include "sql/sql.h"

namespace tidemark::duckdb {
namespace {

// DuckDB sends every conversion between zones through ICU, even for UTC, at ten times the cost
// of passing the microseconds on.

std::string to_utc_timestamp(const std::string& instant) {
  return fmt::format("make_timestamp(epoch_us({}))", instant);
}

class DuckDigests final : public sql::Digests {
 public:
  explicit DuckDigests(sql::Recipe recipe) : recipe_(recipe) {}

  [[nodiscard]] sql::Recipe recipe() const override { return recipe_; }

  [[nodiscard]] std::string text(const std::string& value, const Type& type) const override {
    if (type.list) return fmt::format("to_json({})::VARCHAR", value);
    if (type.kind == Kind::Decimal && type.scale > 0) {
      return fmt::format("rtrim(rtrim({}::DECIMAL(38, {})::VARCHAR, '0'), '.')", value, type.scale);
    }
    if (type.is_float() && recipe_ == sql::Recipe::Md5)
      return value + "::DOUBLE::BIT::BIGINT::VARCHAR";
    if (type.is_float()) {
      return fmt::format(R"(regexp_replace({}::DOUBLE::VARCHAR, '\.0$|(e)\+|(e-)0', '\1\2'))",
                         value);
    }
    if (type.kind == Kind::Blob) return fmt::format("lower(hex({}))", value);
    if (type.kind == Kind::TimestampTz) {
      return fmt::format("CASE WHEN isfinite({0}) THEN {1}::VARCHAR ELSE {0}::VARCHAR END", value,
                         to_utc_timestamp(value));
    }
    return value + "::VARCHAR";
  }

  [[nodiscard]] std::string hash(const std::string& text) const override {
    return fmt::format("('0x' || left({}({}), 15))::BIGINT",
                       recipe_ == sql::Recipe::Md5 ? "md5" : "sha256", text);
  }

  [[nodiscard]] std::string quotient(const std::string& value, std::int64_t by) const override {
    return fmt::format("CAST({} // {} AS BIGINT)", value, by);
  }

 private:
  sql::Recipe recipe_;
};

class DuckDialect final : public Dialect {
 public:
  using Dialect::Dialect;

  [[nodiscard]] std::string type_name(const Type& type) const override { return type.name(); }

  [[nodiscard]] std::string period(const std::string& instant, Period period) const override {
    if (zone() != "UTC" && period == Period::Hour) {
      // date_trunc would merge the two hours that share their name when clocks are put back.
      return fmt::format(
          "make_timestamptz(epoch_us({0}) - (epoch_us(timezone({1}, {0})) % {2} + {2}) % {2})",
          instant, sql::literal(zone()), usual_length(period).count());
    }
    if (zone() != "UTC" && period != Period::Minute) {
      return fmt::format("CASE WHEN isfinite({1}) THEN date_trunc('{0}', {1}) END", name_of(period),
                         instant);
    }
    return fmt::format("make_timestamptz(epoch_us(date_trunc('{}', {})))", name_of(period),
                       to_utc_timestamp(instant));
  }

  [[nodiscard]] std::string micros(const std::string& instant) const override {
    return fmt::format("epoch_us({})", instant);
  }

  [[nodiscard]] std::string from_micros(const std::string& number) const override {
    return fmt::format("make_timestamptz({})", number);
  }

  [[nodiscard]] std::string days(WallTime first, WallTime last) const override {
    return fmt::format("SELECT d::DATE AS day FROM generate_series({}, {}, INTERVAL 1 DAY) AS t(d)",
                       sql::literal(first), sql::literal(last));
  }

  /// DuckDB hands a Bloom filter to the large scan, and so unpacks only the rows that match, if the
  /// small side has a filter. This is one that it cannot optimise away.
  [[nodiscard]] std::string few(const std::string& table) const override {
    return fmt::format("(SELECT * FROM {} WHERE rowid % 2 < 2)", table);
  }

  [[nodiscard]] std::string alike(const Columns& columns, std::string_view left,
                                  std::string_view right) const override {
    return sql::alike(names_of(columns), left, right);
  }

  [[nodiscard]] std::string json_object(const Columns& columns) const override {
    Names pairs;
    for (const std::string& column : names_of(columns)) {
      pairs.push_back(sql::literal(column) + ", " + sql::quote(column));
    }
    return fmt::format("json_object({})::VARCHAR", join(pairs));
  }

  [[nodiscard]] const sql::Digests& digests(sql::Recipe recipe) const override {
    return recipe == sql::Recipe::Md5 ? md5_ : sha256_;
  }

 protected:
  [[nodiscard]] std::string zoned(const std::string& timestamp,
                                  const std::string& in_zone) const override {
    if (in_zone != "UTC") return fmt::format("timezone({}, {})", sql::literal(in_zone), timestamp);
    return fmt::format(
        "CASE WHEN isfinite({0}) THEN make_timestamptz(epoch_us({0})) ELSE {0}::TIMESTAMPTZ END",
        timestamp);
  }

  [[nodiscard]] std::string day_of(const std::string& instant) const override {
    return Dialect::day_of(zone() == "UTC" ? to_utc_timestamp(instant) : instant);
  }

  [[nodiscard]] std::string matches(const std::string& text,
                                    std::string_view pattern) const override {
    return fmt::format("regexp_matches({}, {})", text, sql::literal(pattern));
  }

 private:
  DuckDigests md5_{sql::Recipe::Md5};
  DuckDigests sha256_{sql::Recipe::Sha256};
};

}  // namespace

std::unique_ptr<Dialect> make_dialect(const Zone& zone) {
  return std::make_unique<DuckDialect>(zone);
}

}  // namespace tidemark::duckdb
