#include "sources/mysql/sql.h"

#include <fmt/format.h>

#include "rows/bytes.h"
#include "sources/iso_text.h"
#include "sources/mysql/connection.h"
#include "sql/sql.h"

namespace tidemark::mysql {
namespace {

class MysqlDigests final : public sql::Digests {
 public:
  [[nodiscard]] sql::Recipe recipe() const override { return sql::Recipe::Sha256; }

  [[nodiscard]] std::string text(const std::string& value, const Type& type) const override {
    switch (type.kind) {
      case Kind::TimestampTz: return without_zeros(fmt::format("REPLACE({}, '+00', '')", value));
      case Kind::Decimal:
      case Kind::Timestamp:
      case Kind::Time: return without_zeros(value);
      case Kind::Blob: return fmt::format("LOWER(HEX({}))", value);
      default: return fmt::format("CONVERT({} USING utf8mb4)", value);
    }
  }

  [[nodiscard]] std::string hash(const std::string& text) const override {
    return fmt::format("CAST(CONV(LEFT(SHA2({}, 256), 15), 16, 10) AS SIGNED)", text);
  }

  [[nodiscard]] std::string quotient(const std::string& value, std::int64_t by) const override {
    return fmt::format("({} DIV {})", value, by);
  }

  [[nodiscard]] std::string name(const std::string& column) const override { return quote(column); }

  [[nodiscard]] std::string counted(const std::string& text) const override {
    return fmt::format("CONCAT(CHAR_LENGTH({0}), ':', {0})", text);
  }

  [[nodiscard]] std::string joined(const Names& texts) const override {
    return fmt::format("CONCAT_WS('|', COALESCE({}, ''))", join(texts, ", ''), COALESCE("));
  }

  [[nodiscard]] std::string remainder(const std::string& value, std::int64_t by) const override {
    return fmt::format("({} % {})", value, by);
  }

 private:
  static std::string without_zeros(const std::string& value) {
    return fmt::format(
        "IF(LOCATE('.', {0}), TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM {0})), CONCAT({0}))",
        value);
  }
};

class MysqlSql final : public SourceSql {
 public:
  [[nodiscard]] std::string name(const std::string& identifier) const override {
    return quote(identifier);
  }

  [[nodiscard]] std::string value(const SourceColumn& column,
                                  const Column& /*wanted*/) const override {
    std::string plain = quote(column.name);
    if (column.native == "timestamp") return fmt::format("CONCAT({}, '+00')", plain);
    if (column.native == "float") return plain + " + 0e0";
    if (column.native == "bit") return fmt::format("CAST({} AS UNSIGNED)", plain);
    return plain;
  }

  [[nodiscard]] const sql::Digests* digests() const override { return &digests_; }

  [[nodiscard]] std::optional<std::string> impatience() const override {
    return "SET SESSION lock_wait_timeout = 5";
  }

  [[nodiscard]] std::string scripted(const std::string& statement) const override {
    if (!statement.contains(';')) return statement + ";";
    return fmt::format("DELIMITER //\n{}//\nDELIMITER ;", statement);
  }

 protected:
  [[nodiscard]] std::string bound(const SourceColumn& stamp, Mark mark) const override {
    return stamp.type.is_number() ? std::to_string(mark) : sql::literal(wall_time_at(mark));
  }

 private:
  MysqlDigests digests_;
};

class MysqlSpelling final : public Spelling {
 public:
  void decode(std::string_view text, const Column& column,
              arrow::ArrayBuilder& out) const override {
    append_iso_text(text, column, out);
  }

  [[nodiscard]] std::string constant(std::string_view text,
                                     const SourceColumn& column) const override {
    const Type& type = column.type;
    if (type.is_number() && parse_number<double>(text)) {
      return fmt::format("{}{}", text, type.is_float() && !text.contains('e') ? "e0" : "");
    }
    switch (type.kind) {
      case Kind::Blob: return fmt::format("X'{}'", to_hex(text));
      case Kind::Date: return fmt::format("CAST({} AS DATE)", literal(text));
      case Kind::Timestamp:
      case Kind::TimestampTz:
        return fmt::format("CAST({} AS DATETIME(6))", literal(text.substr(0, text.find('+'))));
      case Kind::Time: return fmt::format("CAST({} AS TIME(6))", literal(text));
      case Kind::Json: return fmt::format("CAST({} AS JSON)", literal(text));
      default: return literal(text);
    }
  }
};

}  // namespace

const SourceSql& source_sql() {
  static const MysqlSql instance;
  return instance;
}

const Spelling& spelling() {
  static const MysqlSpelling instance;
  return instance;
}

}  // namespace tidemark::mysql
