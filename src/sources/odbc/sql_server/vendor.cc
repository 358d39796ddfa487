#include <fmt/format.h>

#include "rows/bytes.h"
#include "sources/odbc/sql_server/recorders.h"
#include "sql/sql.h"

namespace tidemark::odbc {
namespace {

class SqlServerDigests final : public sql::Digests {
 public:
  [[nodiscard]] sql::Recipe recipe() const override { return sql::Recipe::Sha256; }

  [[nodiscard]] std::string text(const std::string& value, const Type& type) const override {
    const auto converted = [&](const std::string& what, int style) {
      return fmt::format("CONVERT(NVARCHAR(MAX), {}, {})", what, style);
    };
    switch (type.kind) {
      case Kind::Boolean:
        return fmt::format("CASE {} WHEN 1 THEN N'true' WHEN 0 THEN N'false' END", value);
      case Kind::Decimal:
        if (type.scale == 0) return converted(value, 0);
        return without_zeros(
            converted(fmt::format("CAST({} AS DECIMAL(38, {}))", value, type.scale), 0));
      case Kind::Real:
      case Kind::Double: return converted(value, 3);
      case Kind::Date: return converted(value, 23);
      case Kind::Time: return without_zeros(converted(value, 121));
      case Kind::Timestamp:
      case Kind::TimestampTz:
        return without_zeros(converted(fmt::format("CAST({} AS DATETIME2(6))", value), 121));
      case Kind::Blob: return fmt::format("LOWER({})", converted(value, 2));
      default: return converted(value, 0) + " COLLATE Latin1_General_100_BIN2";
    }
  }

  [[nodiscard]] std::string hash(const std::string& text) const override {
    return fmt::format(
        "CONVERT(BIGINT, CONVERT(BINARY(8), '0' + LEFT(CONVERT(CHAR(64), HASHBYTES('SHA2_256', "
        "CONVERT(VARCHAR(MAX), ({}) COLLATE Latin1_General_100_BIN2_UTF8)), 2), 15), 2))",
        text);
  }

  [[nodiscard]] std::string quotient(const std::string& value, std::int64_t by) const override {
    return fmt::format("({} / CAST({} AS BIGINT))", value, by);
  }

  /// LEN leaves out spaces at the end.
  [[nodiscard]] std::string counted(const std::string& text) const override {
    return fmt::format("CONVERT(NVARCHAR(20), LEN({0} + N'.') - 1) + N':' + {0}", text);
  }

  [[nodiscard]] std::string joined(const Names& texts) const override {
    return fmt::format("COALESCE({}, N'')", join(texts, ", N'') + N'|' + COALESCE("));
  }

  [[nodiscard]] std::string total(const std::string& value) const override {
    return fmt::format("SUM(CAST({} AS DECIMAL(38, 0)))", value);
  }

  [[nodiscard]] std::int64_t longest_list() const override { return 1000; }

 private:
  /// Of text that has a point.
  static std::string without_zeros(const std::string& text) {
    return fmt::format(
        "REPLACE(REPLACE(LEFT({0}, LEN({0}) + 1 - PATINDEX(N'%[^0]%', REVERSE({0}))) + N'~', "
        "N'.~', N''), N'~', N'')",
        text);
  }
};

bool is_rowversion(const SourceColumn& column) {
  return column.native == "timestamp" || column.native == "rowversion";
}

class SqlServer final : public Vendor {
 public:
  using Vendor::Vendor;

  void prepare_session() override {
    connection().query(
        "SET QUOTED_IDENTIFIER ON; SET NOCOUNT ON; SET TEXTSIZE 2147483647; SET DATEFORMAT ymd");
    constexpr int kFirstWithUtf8 = 15;
    has_utf8_ =
        parse_number(split(connection().text_about(SQL_DBMS_VER), '.').front()) >= kFirstWithUtf8;
  }

  [[nodiscard]] SourceColumn column_for(const Field& field) const override {
    SourceColumn column = Vendor::column_for(field);
    if (is_rowversion(column)) column.type = {.kind = Kind::BigInt};
    if (field.native == "time") column.type = {.kind = Kind::Time};
    if (field.native == "datetimeoffset") column.type = {.kind = Kind::TimestampTz};
    if (contains({"xml", "sql_variant", "hierarchyid", "geography", "geometry"}, field.native)) {
      column.type = {};
      column.foreign = true;
    }
    return column;
  }

  /// Any other level that repeats its reads would lock out the application.
  void open_view() override {
    const bool has_snapshots = allows_snapshots(connection());
    if (has_snapshots) connection().query("SET TRANSACTION ISOLATION LEVEL SNAPSHOT");
    if (has_snapshots) connection().begin(0);
  }

  std::unique_ptr<Recorder> recorder(Capture method, const std::string& subscriber) override {
    if (method == Capture::Log) return record_by_cdc(connection(), *this, subscriber);
    return method == Capture::Tracking ? record_by_tracking(connection(), *this, subscriber)
                                       : nullptr;
  }

  [[nodiscard]] std::string value(const SourceColumn& column,
                                  const Column& /*wanted*/) const override {
    return readable(name(column.name), column);
  }

  /// A rowversion at or above the lowest active one may still be joined by lower ones.
  [[nodiscard]] std::string extreme(std::string_view aggregate,
                                    const SourceColumn& stamp) const override {
    std::string found = readable(Vendor::extreme(aggregate, stamp), stamp);
    if (!is_rowversion(stamp)) return found;
    return fmt::format("CASE WHEN {0} >= {1} THEN {1} ELSE {0} END", found,
                       "CAST(MIN_ACTIVE_ROWVERSION() AS BIGINT)");
  }

  [[nodiscard]] const sql::Digests* digests() const override {
    return has_utf8_ ? &digests_ : nullptr;
  }
  [[nodiscard]] std::string scripted(const std::string& statement) const override {
    return statement + ";\nGO";
  }

  [[nodiscard]] std::string constant(std::string_view text,
                                     const SourceColumn& column) const override {
    if (column.type.is_number() && parse_number<double>(text)) return std::string(text);
    return column.type.is(Kind::Blob) ? "0x" + to_hex(text) : unicode_literal(text);
  }

 protected:
  /// In the column's own type, since a `datetime` of .003 is .00333 to a finer one.
  [[nodiscard]] std::string bound(const SourceColumn& stamp, Mark mark) const override {
    if (is_rowversion(stamp)) return fmt::format("0x{:016x}", std::max<Mark>(mark, 0));
    if (stamp.type.is_number()) return std::to_string(mark);
    const std::string time =
        fmt::format("CAST('{}' AS DATETIME2(6))", format_time(wall_time_at(mark)));
    return stamp.native == "datetime" ? fmt::format("CAST({} AS DATETIME)", time) : time;
  }

 private:
  /// The warehouse keeps microseconds, so the seventh digit of a time is rounded away.
  static std::string readable(const std::string& value, const SourceColumn& column) {
    if (is_rowversion(column)) return fmt::format("CAST({} AS BIGINT)", value);
    if (column.foreign) return fmt::format("CAST({} AS NVARCHAR(MAX))", value);
    if (column.native == "uniqueidentifier")
      return fmt::format("LOWER(CAST({} AS NCHAR(36)))", value);
    if (column.native == "time") return fmt::format("CAST({} AS TIME(6))", value);
    if (column.native == "datetime") return fmt::format("CAST({} AS DATETIME2(3))", value);
    if (column.native == "datetime2") return fmt::format("CAST({} AS DATETIME2(6))", value);
    if (column.native == "datetimeoffset")
      return fmt::format("CAST(SWITCHOFFSET({}, 0) AS DATETIME2(6))", value);
    return value;
  }

  SqlServerDigests digests_;
  bool has_utf8_ = false;
};

}  // namespace

bool allows_snapshots(const Connection& connection) {
  return !connection
              .query(
                  "SELECT 1 FROM sys.databases WHERE database_id = DB_ID() AND "
                  "snapshot_isolation_state = 1")
              .empty();
}

std::string unicode_literal(std::string_view text) { return "N" + sql::literal(text); }

std::unique_ptr<Vendor> sql_server(const Connection& connection) {
  return std::make_unique<SqlServer>(connection);
}

}  // namespace tidemark::odbc
