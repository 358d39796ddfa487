#include "warehouse/trino/dialect.h"

#include <fmt/format.h>

#include "sql/sql.h"
#include "warehouse/trino/values.h"

namespace tidemark::trino {
namespace {

std::string as_text(const std::string& value) { return fmt::format("CAST({} AS VARCHAR)", value); }

std::string in_zone(const std::string& instant, const std::string& zone) {
  return fmt::format("at_timezone({}, {})", instant, sql::literal(zone));
}

std::string utc_timestamp(const std::string& instant) {
  return fmt::format("CAST({} AS TIMESTAMP(6))", in_zone(instant, "UTC"));
}

/// For text that has a decimal point.
std::string without_last_zeros(const std::string& text) {
  return fmt::format(R"(regexp_replace({}, '\.?0+$'))", text);
}

std::string json_of(const std::string& value, Type type) {
  const bool is_list = std::exchange(type.list, false);
  const std::string each = is_list ? "__element" : value;
  std::string plain = as_text(each);
  if (type.is_number() || type.is(Kind::Boolean) || type.is(Kind::Other)) plain = each;
  if (type.is(Kind::Blob)) plain = fmt::format("to_hex({})", each);
  if (type.is(Kind::TimestampTz)) plain = as_text(utc_timestamp(each)) + " || '+00'";
  if (is_list) plain = fmt::format("transform({}, __element -> {})", value, plain);
  return fmt::format("json_format(CAST({} AS JSON))", plain);
}

class TrinoDigests final : public sql::Digests {
 public:
  explicit TrinoDigests(sql::Recipe recipe) : recipe_(recipe) {}

  [[nodiscard]] sql::Recipe recipe() const override { return recipe_; }

  [[nodiscard]] std::string text(const std::string& value, const Type& type) const override {
    if (type.list || type.kind == Kind::Other) return json_of(value, type);
    switch (type.kind) {
      case Kind::Decimal:
        return type.scale > 0 ? without_last_zeros(as_text(value)) : as_text(value);
      case Kind::Real:
      case Kind::Double:
        if (recipe_ == sql::Recipe::Md5)
          return as_text(fmt::format("from_big_endian_64(to_ieee754_64({}))", value));
        return fmt::format(
            R"(nullif(regexp_replace(lower(format('%s', CAST({} AS DOUBLE))), '\.0($|e)', '$1'), 'null'))",
            value);
      case Kind::Time:
      case Kind::Timestamp: return without_last_zeros(as_text(value));
      case Kind::TimestampTz: return without_last_zeros(as_text(utc_timestamp(value)));
      case Kind::Blob: return fmt::format("lower(to_hex({}))", value);
      default: return as_text(value);
    }
  }

  [[nodiscard]] std::string hash(const std::string& text) const override {
    return fmt::format("from_base(substr(to_hex({}(to_utf8({}))), 1, 15), 16)",
                       recipe_ == sql::Recipe::Md5 ? "md5" : "sha256", text);
  }

  [[nodiscard]] std::string quotient(const std::string& value, std::int64_t by) const override {
    return fmt::format("(CAST({} AS BIGINT) / {})", value, by);
  }

  [[nodiscard]] std::string counted(const std::string& text) const override {
    return fmt::format("CAST(length({0}) AS VARCHAR) || ':' || {0}", text);
  }

  [[nodiscard]] std::string total(const std::string& value) const override {
    return fmt::format("sum(CAST({} AS DECIMAL(38, 0)))", value);
  }

 private:
  sql::Recipe recipe_;
};

class TrinoDialect final : public Dialect {
 public:
  using Dialect::Dialect;

  [[nodiscard]] std::string type_name(const Type& type) const override {
    return trino::type_name(type);
  }

  [[nodiscard]] std::string period(const std::string& instant, Period period) const override {
    return fmt::format("date_trunc('{}', {})", name_of(period), in_zone(instant, zone()));
  }

  /// to_unixtime() gives a double, which is exact for whole seconds.
  [[nodiscard]] std::string micros(const std::string& instant) const override {
    return fmt::format(
        "(CAST(to_unixtime(date_trunc('second', {})) AS BIGINT) * 1000000 + "
        "CAST(substr({}, -6) AS BIGINT))",
        instant, as_text(utc_timestamp(instant)));
  }

  [[nodiscard]] std::string from_micros(const std::string& number) const override {
    return in_zone(fmt::format("CAST(from_unixtime_nanos(CAST({} AS DECIMAL(19, 0)) * 1000) AS {})",
                               number, type_name({.kind = Kind::TimestampTz})),
                   "UTC");
  }

  [[nodiscard]] std::string date_part(std::string_view part,
                                      const std::string& day) const override {
    if (part == "isoyear") part = "year_of_week";
    return Dialect::date_part(part == "isodow" ? "day_of_week" : part, day);
  }

  [[nodiscard]] std::string days(WallTime first, WallTime last) const override {
    return fmt::format(
        "SELECT date_add('day', sequential_number, CAST({} AS DATE)) AS day "
        "FROM TABLE(sequence(start => 0, stop => {}))",
        sql::literal(first), (last - first) / std::chrono::days{1});
  }

  [[nodiscard]] std::string json_object(const Columns& columns) const override {
    Names members;
    for (const Column& column : columns) {
      members.push_back(fmt::format("{} || ':' || coalesce({}, 'null')",
                                    json_of(sql::literal(column.name), {}),
                                    json_of(sql::quote(column.name), column.type)));
    }
    return fmt::format("('{{' || array_join(ARRAY[{}], ',') || '}}')", join(members));
  }

  [[nodiscard]] const sql::Digests& digests(sql::Recipe recipe) const override {
    return recipe == sql::Recipe::Md5 ? md5_ : sha256_;
  }

 protected:
  /// Of a time that a clock change repeats, Trino takes the earlier or the later, by the zone.
  /// Some hours on, the change is certainly past.
  [[nodiscard]] std::string zoned(const std::string& timestamp,
                                  const std::string& zone) const override {
    const auto at = [&](const std::string& time) {
      return fmt::format("with_timezone({}, {})", time, sql::literal(zone));
    };
    if (zone == "UTC") return at(timestamp);
    const std::string later = at(timestamp + " + INTERVAL '3' HOUR") + " - INTERVAL '3' HOUR";
    return fmt::format("CASE WHEN CAST({0} AS TIMESTAMP(6)) = {1} THEN {0} ELSE {2} END", later,
                       timestamp, at(timestamp));
  }

  [[nodiscard]] std::string day_of(const std::string& instant) const override {
    return Dialect::day_of(in_zone(instant, zone()));
  }

  [[nodiscard]] std::string at_time(const std::string& date, std::string_view time) const override {
    return fmt::format("CAST({} || ' {}' AS TIMESTAMP(6))", as_text(date), time);
  }

  [[nodiscard]] std::string parsed(const std::string& text, Kind kind) const override {
    return Dialect::parsed(fmt::format("translate(trim({}), 'T/z', ' -Z')", text), kind);
  }

 private:
  TrinoDigests md5_{sql::Recipe::Md5};
  TrinoDigests sha256_{sql::Recipe::Sha256};
};

}  // namespace

std::unique_ptr<Dialect> make_dialect(const Zone& zone) {
  return std::make_unique<TrinoDialect>(zone);
}

}  // namespace tidemark::trino
