#include <fmt/format.h>

#include <algorithm>

#include "sources/odbc/vendor.h"
#include "sql/sql.h"

namespace tidemark::odbc {
namespace {

/// Empty text is NULL here, and `||` takes NULL for empty text.
class OracleDigests final : public sql::Digests {
 public:
  [[nodiscard]] sql::Recipe recipe() const override { return sql::Recipe::Sha256; }

  [[nodiscard]] std::string text(const std::string& value, const Type& type) const override {
    if (type.is_number())
      return fmt::format("REGEXP_REPLACE(TO_CHAR({}, 'TM9'), '^(-?)[.]', '\\10.')", value);
    if (type.is_time()) {
      return fmt::format(
          "RTRIM(RTRIM(TO_CHAR(CAST({} AS TIMESTAMP(6)), 'YYYY-MM-DD HH24:MI:SS.FF6'), '0'), '.')",
          value);
    }
    return fmt::format(fmt::runtime(type.is(Kind::Blob) ? "LOWER(RAWTOHEX({}))" : "TO_CHAR({})"),
                       value);
  }

  [[nodiscard]] std::string hash(const std::string& text) const override {
    return fmt::format(
        "TO_NUMBER(SUBSTR(RAWTOHEX(STANDARD_HASH(CONVERT({}, 'AL32UTF8'), 'SHA256')), 1, 15), "
        "'XXXXXXXXXXXXXXX')",
        text);
  }

  [[nodiscard]] std::string quotient(const std::string& value, std::int64_t by) const override {
    return fmt::format("TRUNC({} / {})", value, by);
  }

  [[nodiscard]] std::string counted(const std::string& text) const override {
    return fmt::format("NVL2({0}, LENGTH({0}) || ':' || {0}, NULL)", text);
  }

  [[nodiscard]] std::string joined(const Names& texts) const override {
    return join(texts, " || '|' || ");
  }

  [[nodiscard]] std::string remainder(const std::string& value, std::int64_t by) const override {
    return fmt::format("MOD({}, {})", value, by);
  }

  [[nodiscard]] std::int64_t longest_list() const override { return 1000; }
};

class Oracle final : public Vendor {
 public:
  using Vendor::Vendor;

  void prepare_session() override {
    connection().query("ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,' TIME_ZONE = '+00:00'");
  }

  [[nodiscard]] SourceColumn column_for(const Field& field) const override {
    SourceColumn column = Vendor::column_for(field);
    // A NUMBER without a size is decimal too, though drivers call it a float.
    if (column.type.is_float() && !field.native.starts_with("binary_"))
      column.type = Type::decimal(Type::kMaxPrecision, 0);
    if (column.type.is(Kind::Decimal) && column.type.scale == 0 && column.type.precision <= 18)
      column.type = {.kind = Kind::BigInt};
    if (field.native == "date") column.type = {.kind = Kind::Timestamp};
    if (field.native.contains("time zone")) column.type = {.kind = Kind::TimestampTz};
    return column;
  }

  /// A row's text may have 4,000 bytes, and no large object.
  [[nodiscard]] bool can_hash(const std::vector<Field>& fields) const override {
    constexpr SQLULEN kMostBytes = 4000;
    constexpr SQLULEN kLongestNumber = 64;
    SQLULEN bytes = 0;
    for (const Field& field : fields) {
      const Type type = column_for(field).type;
      if (type.is_number() || type.is_time()) {
        bytes += kLongestNumber;
      } else {
        bytes += field.size == 0 ? kMostBytes + 1 : (std::min(field.size, kMostBytes) * 4) + 6;
      }
    }
    return bytes <= kMostBytes;
  }

  void open_view() override {
    connection().begin(0);
    connection().query("SET TRANSACTION READ ONLY");
  }

  [[nodiscard]] std::string value(const SourceColumn& column,
                                  const Column& /*wanted*/) const override {
    return in_utc(name(column.name), column);
  }

  [[nodiscard]] std::string extreme(std::string_view aggregate,
                                    const SourceColumn& stamp) const override {
    return in_utc(Vendor::extreme(aggregate, stamp), stamp);
  }

  [[nodiscard]] const sql::Digests* digests() const override { return &digests_; }

 protected:
  [[nodiscard]] std::string bound(const SourceColumn& stamp, Mark mark) const override {
    if (stamp.type.is_number()) return std::to_string(mark);
    return fmt::format("TIMESTAMP '{}{}'", format_time(wall_time_at(mark), ' '),
                       stamp.type.is(Kind::TimestampTz) ? " +00:00" : "");
  }

 private:
  static std::string in_utc(const std::string& value, const SourceColumn& column) {
    return column.native.contains("time zone") ? fmt::format("SYS_EXTRACT_UTC({})", value) : value;
  }

  OracleDigests digests_;
};

}  // namespace

std::unique_ptr<Vendor> oracle(const Connection& connection) {
  return std::make_unique<Oracle>(connection);
}

}  // namespace tidemark::odbc
