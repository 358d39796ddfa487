#include "postgres/digests.h"

#include <fmt/format.h>

namespace tidemark::postgres {
namespace {

class PostgresDigests final : public sql::Digests {
 public:
  explicit PostgresDigests(sql::Recipe recipe) : recipe_(recipe) {}

  [[nodiscard]] sql::Recipe recipe() const override { return recipe_; }

  [[nodiscard]] std::string text(const std::string& value, const Type& type) const override {
    if (type.list) return fmt::format("array_to_json({})::text", value);
    switch (type.kind) {
      case Kind::Decimal: return fmt::format("trim_scale({})::text", value);
      case Kind::Real:
      case Kind::Double:
        if (recipe_ == sql::Recipe::Sha256) {
          return fmt::format(R"(regexp_replace({}::float8::text, '(e)\+|(e-)0', '\1\2'))", value);
        }
        return fmt::format("('x' || encode(float8send({}), 'hex'))::bit(64)::bigint::text", value);
      case Kind::TimestampTz: return fmt::format("({} AT TIME ZONE 'UTC')::text", value);
      case Kind::Interval: return fmt::format("replace({}::text, ' mon', ' month')", value);
      case Kind::Blob: return fmt::format("encode({}, 'hex')", value);
      default: return value + "::text";
    }
  }

  [[nodiscard]] std::string hash(const std::string& text) const override {
    return fmt::format("('x' || left({}, 15))::bit(60)::bigint",
                       recipe_ == sql::Recipe::Md5
                           ? fmt::format("md5({})", text)
                           : fmt::format("encode(sha256(convert_to({}, 'UTF8')), 'hex')", text));
  }

  [[nodiscard]] std::string quotient(const std::string& value, std::int64_t by) const override {
    return fmt::format("CAST({} / {} AS BIGINT)", value, by);
  }

 private:
  sql::Recipe recipe_;
};

}  // namespace

const sql::Digests& digests(sql::Recipe recipe) {
  static const PostgresDigests md5(sql::Recipe::Md5);
  static const PostgresDigests sha256(sql::Recipe::Sha256);
  return recipe == sql::Recipe::Md5 ? md5 : sha256;
}

}  // namespace tidemark::postgres
