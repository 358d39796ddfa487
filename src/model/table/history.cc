#include "model/table/history.h"

#include <fmt/format.h>

#include "base/probe.h"
#include "model/differences.h"
#include "model/journal.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

using namespace fmt::literals;

Columns values_of(const State& state) {
  return pick(state.columns, without(names_of(state.columns), state.key));
}

/// Adds `__number` and `__last` to `changes`.
std::string in_order(const std::string& changes, const Names& key, std::string_view order) {
  return fmt::format(
      "SELECT *, row_number() OVER w AS __number, lead(_at) OVER w IS NULL AS __last FROM {} c "
      "WINDOW w AS (PARTITION BY {} ORDER BY {})",
      changes, sql::list(key), order);
}

/// The changes that the pieces amount to. Rejected ones are left out, so the last good values stay.
std::string wanted_changes(const State& state, const std::string& pieces) {
  const Columns values = values_of(state);
  const std::string changes = fmt::format(
      R"((
    SELECT * FROM (
      SELECT {key}, {values} __from AS _at,
             CASE WHEN __gone THEN CASE WHEN __first OR NOT lag(__gone) OVER w THEN {delete} END
                  WHEN lag(__gone, 1, TRUE) OVER w THEN {insert}
                  WHEN {differ} THEN {update} END AS _change
      FROM {pieces} p WHERE __reason IS NULL OR (__gone AND NOT __first)
      WINDOW w AS (PARTITION BY {key} ORDER BY __from)) c
    WHERE _change IS NOT NULL))",
      "key"_a = sql::list(state.key),
      "values"_a = sql::leading(
          names_of(values), "CASE WHEN __gone THEN lag({0}, 1, {0}) OVER w ELSE {0} END AS {0}"),
      "delete"_a = +kDelete, "insert"_a = +kInsert, "update"_a = +kUpdate,
      "differ"_a = differ(values, "p.{0}", "lag(p.{0}) OVER w"), "pieces"_a = pieces);
  return in_order(changes, state.key, "_at");
}

void append(Work& work, const std::string& changes, const std::string& order) {
  append_changes(work,
                 fmt::format("(SELECT *, CASE WHEN NOT __last THEN {} END AS _until, CAST(NULL AS "
                             "BOOLEAN) AS _absent FROM {} c)",
                             next_position(work), changes),
                 order);
}

void count_changes(Work& work, const std::string& before, const std::string& after) {
  const Names& key = work.state.key;
  const Row tally = work.rows(
      fmt::format("SELECT count(b._at), count(a._at), count(*) FROM {} b FULL JOIN {} a ON {}",
                  before, after, sql::equal(key, "b", "a")))[0];
  const std::int64_t either = tally[2].integer();
  const Counts counts{.added = either - tally[0].integer(),
                      .changed = tally[0].integer() + tally[1].integer() - either,
                      .deleted = either - tally[1].integer()};
  work.counts += counts;
  work.state.rows += counts.added - counts.deleted;
  list_differences(work, {.before = before,
                          .after = after,
                          .identity = key,
                          .label = key,
                          .columns = names_of(work.state.visible_columns())});
}

void repair(Work& work, const std::string& pieces, const Scope& scope) {
  State& state = work.state;
  const Journal journal(work.name(), state);
  const Temp wanted = work.temp(wanted_changes(state, pieces));
  const Temp held = work.temp(in_order(
      fmt::format("(SELECT * FROM {} r WHERE _change > {})", scope.of(journal.table()), kWithdrawn),
      state.key, "_seq"));
  // A change that has had a successor is written anew rather than made the latest again, so that
  // followers find it by its position.
  const Temp forks = work.temp(fmt::format(
      R"(SELECT {0}, min(__number) AS __fork FROM {1} w FULL JOIN {2} h USING ({0}, __number)
         WHERE w._at IS DISTINCT FROM h._at OR w._change <> h._change OR (w.__last AND NOT h.__last) OR {3}
         GROUP BY {0})",
      sql::list(state.key), wanted.name, held.name, differ(values_of(state), "w.{0}", "h.{0}")));
  if (forks.rows == 0) return;

  const auto forked = [&](const Temp& changes, const std::string& condition) {
    return fmt::format("(SELECT c.*, f.__fork FROM {} c JOIN {} f ON {} WHERE {})", changes.name,
                       forks.name, sql::equal(state.key, "c", "f"), condition);
  };
  const std::string is_live = fmt::format("c.__last AND c._change < {}", kDelete);
  count_changes(work, forked(held, is_live), forked(wanted, is_live));
  work.db.execute(fmt::format(
      R"(UPDATE {} j SET _until = coalesce(j._until, {}),
                         _change = CASE WHEN h.__number >= h.__fork THEN {} ELSE j._change END
         FROM {} h WHERE j._seq = h._seq)",
      journal.table(), next_position(work), kWithdrawn,
      forked(held, "c.__last OR c.__number >= f.__fork")));
  append(work, forked(wanted, "c.__number >= f.__fork"), sql::list(state.key) + ", __number");
  state.journal.superseded = true;
}

}  // namespace

void write_history(Work& work, const std::string& pieces, const Scope& scope, bool single) {
  const Journal journal(work.name(), work.state);
  if (!single || !journal.empty()) return repair(work, pieces, scope);
  probe("shortcut.single_versions");
  append(work,
         fmt::format("(SELECT *, __from AS _at, CASE WHEN __gone THEN {} ELSE {} END AS _change, "
                     "TRUE AS __last FROM {} p WHERE __reason IS NULL)",
                     kDelete, kInsert, pieces),
         "");
  count_changes(work, fmt::format("(SELECT * FROM {} LIMIT 0)", journal.table()), journal.live());
}

}  // namespace tidemark
