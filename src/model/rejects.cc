#include "model/rejects.h"

#include <fmt/format.h>

#include "sql/sql.h"

namespace tidemark {
namespace {

Columns reject_columns() {
  return {{.name = "name"},
          {.name = "key"},
          {.name = "reason"},
          {.name = "row"},
          {.name = "file"},
          {.name = "line", .type = {.kind = Kind::BigInt}},
          {.name = "failed", .type = {.kind = Kind::Boolean}}};
}

}  // namespace

void list_rejects(Work& work, const std::string& rejects, const Scope& scope,
                  const RejectLimit& limit, std::int64_t input_rows) {
  const std::string name = sql::literal(work.name());
  const std::string key = work.dialect.json_object(work.state.key);
  std::int64_t& count = work.state.rejects;
  if (count > 0) {
    count -= work.db.execute(fmt::format(
        "DELETE FROM {} WHERE name = {} AND NOT failed AND {}", kRejectsTable, name,
        scope.is_all() ? "TRUE" : fmt::format("key IN (SELECT {} FROM {})", key, scope.keys())));
  }
  count += work.db.execute(fmt::format(
      "INSERT INTO {} SELECT {}, {}, __reason, __row, NULL, NULL, FALSE FROM {} r ORDER BY {}",
      kRejectsTable, name, key, rejects, sql::list(work.state.key)));
  if (limit.allows(count, input_rows)) return;

  const std::string listed =
      fmt::format("FROM {} WHERE name = {} AND NOT failed", kRejectsTable, name);
  const Row example = work.rows(fmt::format("SELECT key, reason {} LIMIT 1", listed))[0];
  throw TooManyRejects(
      fmt::format("{} rejected, more than reject_limit allows; for {}: {}",
                  count == 1 ? "1 row is" : fmt::format("{} rows are", count), example[0].text,
                  example[1].text),
      count,
      buffered(
          work.db.query(R"(SELECT name, key, reason, "row", file, line, TRUE AS failed )" + listed),
          reject_columns()));
}

}  // namespace tidemark
