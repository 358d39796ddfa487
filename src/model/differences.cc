#include "model/differences.h"

#include <fmt/format.h>

#include "sql/sql.h"

namespace tidemark {

void list_differences(Work& work, const Comparison& comparison) {
  if (!work.orders.list_differences || work.differences.size() >= kMostDifferences) return;
  const Names& columns = comparison.columns;
  const std::string labels = sql::list(comparison.label, "coalesce(a.{0}, b.{0})");
  const Rows rows = work.rows(fmt::format(
      R"(SELECT {}, {}, b.__there, a.__there
         FROM (SELECT *, TRUE AS __there FROM {} r) b
         FULL JOIN (SELECT *, TRUE AS __there FROM {} r) a ON {}
         ORDER BY {} LIMIT {})",
      labels, sql::list(columns, "b.{0}, a.{0}"), comparison.before, comparison.after,
      work.dialect.alike(pick(work.state.columns, comparison.identity), "b", "a"), labels,
      kMostDifferences - work.differences.size()));

  for (const Row& row : rows) {
    const bool was = row[row.size() - 2].truth();
    const bool is = row.back().truth();
    Names details;
    for (std::size_t at = comparison.label.size(); const std::string& column : columns) {
      const Cell& before = row[at++];
      const Cell& after = row[at++];
      if (was && is && before != after) {
        details.push_back(fmt::format("{}: {} → {}", column, before.shown(), after.shown()));
      } else if (was != is && !contains(comparison.label, column)) {
        details.push_back(column + "=" + (is ? after : before).shown());
      }
    }
    const char* one_sided = is ? "add" : "delete";
    work.differences.push_back({.change = was && is ? "change" : one_sided,
                                .key = label(comparison.label, row),
                                .detail = join(details)});
  }
}

}  // namespace tidemark
