#include "model/rejects.h"

#include <fmt/format.h>

#include "sql/sql.h"

namespace tidemark {
namespace {

std::string standing(const Work& work, const std::string& condition) {
  return fmt::format("FROM {} WHERE name = {} AND NOT failed AND ({})", kRejectsTable,
                     sql::literal(work.name()), condition);
}

}  // namespace

void drop_rejects(Work& work, const std::string& condition) {
  if (work.state.rejects > 0)
    work.state.rejects -= work.db.execute("DELETE " + standing(work, condition));
}

void add_rejects(Work& work, const std::string& select) {
  work.state.rejects +=
      work.db.execute(fmt::format("INSERT INTO {} SELECT {}, *, FALSE FROM ({}) r", kRejectsTable,
                                  sql::literal(work.name()), select));
}

TooManyRejects too_many_rejects(Work& work, std::int64_t count, const std::string& condition) {
  const Row example =
      work.rows(fmt::format("SELECT coalesce(file || ', line ' || CAST(line AS VARCHAR), key), "
                            "reason {} ORDER BY line, key LIMIT 1",
                            standing(work, condition)))[0];
  const std::string listed =
      R"(SELECT name, key, reason, "row", file, line, opening, closing, TRUE AS failed )" +
      standing(work, "TRUE");
  const Columns columns = work.db.describe(listed);
  return {fmt::format("{} rejected, more than reject_limit allows; {}: {}",
                      count == 1 ? "1 row is" : fmt::format("{} rows are", count), example[0].text,
                      example[1].text),
          work.state.rejects, buffered(work.db.query(listed), columns)};
}

}  // namespace tidemark
