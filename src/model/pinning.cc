#include "model/pinning.h"

#include <fmt/format.h>

#include "base/probe.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

using namespace fmt::literals;

bool is_worth_sorting(Work& work, const SpanJoin& join) {
  constexpr std::int64_t kFewAsks = 20'000;
  constexpr std::int64_t kTriesPerSort = 50;  // What sorting one row costs.
  if (join.most_asks <= kFewAsks) return false;
  const Temp deep = work.temp(
      fmt::format("SELECT {0}, count(*) AS __spans FROM {1} s GROUP BY {0} HAVING count(*) > {2}",
                  sql::list(join.key), join.spans, kTriesPerSort));
  if (deep.rows == 0) return false;
  const Cell tries =
      work.value(fmt::format("SELECT CAST(sum(__spans) AS BIGINT) FROM {} a JOIN {} d ON {}",
                             join.asks, deep.name, sql::equal(join.key, "a", "d")));
  return tries.integer() > join.most_asks * kTriesPerSort;
}

}  // namespace

std::optional<std::string> pinned_spans(Work& work, const SpanJoin& join) {
  if (!is_worth_sorting(work, join)) return std::nullopt;
  probe("shortcut.pinned_spans");
  return work
      .temp(fmt::format(
          R"(
    SELECT s.*, a.__at FROM (
      SELECT {key}, __at, __asks,
             max(__start) OVER (PARTITION BY {key} ORDER BY __at, __asks ROWS UNBOUNDED PRECEDING) AS __start
      FROM (SELECT {key}, {from} AS __at, 0 AS __asks, {from} AS __start FROM {spans} s
            UNION ALL SELECT {key}, __at, 1, NULL FROM (SELECT DISTINCT {key}, __at FROM {asks} a) a) t) a
    JOIN {spans} s ON {same_key} AND s.{from} = a.__start
    WHERE a.__asks = 1 AND a.__at < s.{to})",
          "key"_a = sql::list(join.key), "from"_a = sql::quote(join.from),
          "to"_a = sql::quote(join.to), "spans"_a = join.spans, "asks"_a = join.asks,
          "same_key"_a = sql::equal(join.key, "a", "s")))
      .name;
}

}  // namespace tidemark
