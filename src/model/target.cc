#include "model/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/probe.h"
#include "model/differences.h"
#include "project/graph.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

void forgive_rounding(Work& work, const TableLayout& layout, Temp& difference) {
  Names close;
  for (const Column& column : pick(layout.columns, layout.approximate)) {
    close.push_back(
        fmt::format("(a.{0} IS NOT DISTINCT FROM b.{0} OR abs(a.{0} - b.{0}) < {1} * abs(a.{0}))",
                    sql::quote(column.name), column.type.is(Kind::Real) ? 1e-5 : 1e-11));
  }
  const Columns exact = pick(layout.columns, without(names_of(layout.columns), layout.approximate));
  difference.rows -= work.db.execute(fmt::format(
      "DELETE FROM {0} a USING {0} b WHERE {1} AND a.__wanted = b.__held AND a.__held = b.__wanted "
      "AND a.__wanted <> b.__wanted AND {2}",
      difference.name, work.dialect.alike(exact, "a", "b"), join(close, " AND ")));
}

/// Deletes the rows of `table` that agree in the columns `match` with one that `difference` held.
void delete_held(Work& work, const std::string& table, const Temp& difference,
                 const Columns& match) {
  const std::string held = fmt::format("(SELECT * FROM {} WHERE __held > 0)", difference.name);
  const Row counts = work.rows(fmt::format("SELECT {}, count(*) FROM {} d",
                                           sql::list(names_of(match), "count({0})"), held))[0];
  if (counts.back().integer() == 0) return;
  // Only plain equality lets the warehouse skip blocks, or use an index.
  Columns certain;
  Columns nullable;
  for (std::size_t i = 0; i < match.size(); ++i)
    (counts[i] == counts.back() ? certain : nullable).push_back(match[i]);
  work.db.execute(fmt::format("DELETE FROM {} t USING {} d WHERE {} AND {}", table, held,
                              sql::equal(names_of(certain), "t", "d"),
                              work.dialect.alike(nullable, "t", "d")));
}

/// The position of the follower that lags most, if any can still use the trail.
std::optional<std::int64_t> slowest_follower(const Work& work) {
  std::optional<std::int64_t> slowest;
  for (const std::string& name : followers(work.project, work.name())) {
    const State* follower = work.find_state(name);
    if (follower == nullptr) continue;
    const auto position = follower->positions.find(work.name());
    if (position != follower->positions.end() && position->second >= work.state.floor) {
      slowest = std::min(slowest.value_or(kInfinity), position->second);
    }
  }
  return slowest;
}

}  // namespace

Temp rewrite(Work& work, const std::string& table, const TableLayout& layout,
             const std::string& wanted, const std::optional<std::string>& held) {
  const Names names = names_of(layout.columns);
  const std::string columns = sql::list(names);
  std::string select =
      fmt::format("SELECT {}, 1 AS __wanted, 0 AS __held FROM {} w", columns, wanted);
  if (held) {
    select = fmt::format(
        R"(SELECT {0}, max(__wanted) AS __wanted, count(*) FILTER (WHERE __held = 1) AS __held
           FROM ({1} UNION ALL SELECT {0}, 0, 1 FROM {2} h) r
           GROUP BY {0} HAVING sum(r.__wanted) <> sum(r.__held))",
        columns, select, *held);
  }
  Temp difference = work.temp(select);
  // A run recomputes only what has changed, and there the smallest difference may be a real one.
  if (difference.rows > 0 && !layout.approximate.empty() && work.orders.thorough)
    forgive_rounding(work, layout, difference);
  if (difference.rows == 0) return difference;

  if (held) {
    // After edits by hand, a right and a wrong row may share their identity.
    delete_held(work, table, difference,
                work.must_recompute() ? layout.columns : pick(layout.columns, layout.identity));
  }
  work.db.execute(
      fmt::format("INSERT INTO {0} ({1}) SELECT {1} FROM {2} WHERE __wanted = 1 ORDER BY {3}",
                  table, columns, difference.name, sql::list(layout.identity)));
  return difference;
}

std::string trail_since(const std::string& step, std::int64_t position) {
  return fmt::format("(SELECT * FROM {} WHERE __position > {})", private_table(step, "trail"),
                     position);
}

Target::Target(Work& work, TableLayout layout)
    : work_(work), layout_(std::move(layout)), table_(sql::quote(work.name())) {
  require_distinct(names_of(layout_.columns), work.step.name);
  if (work.state.columns == layout_.columns && (!work.must_recompute() || stands_as_declared())) {
    return;
  }
  is_new_ = true;
  work.create(table_, layout_.columns);
  if (!layout_.distinct.empty()) work.db.expect(table_, {.distinct = layout_.distinct});
  if (!layout_.time.empty()) work.db.arrange_by_time(table_, layout_.time);
  work.create(private_table(work.name(), "trail"),
              layout_.columns + Columns{{.name = "__position", .type = {.kind = Kind::BigInt}},
                                        {.name = "__sign", .type = {.kind = Kind::Integer}}});
  work.state.columns = layout_.columns;
  work.state.rows = 0;
  work.state.reset_followers();
}

bool Target::stands_as_declared() const {
  const Dialect& dialect = work_.dialect;
  if (!contains(work_.db.tables(""), dialect.stored_name(work_.name()))) return false;
  const auto definitions = [&](const Columns& columns) {
    std::set<Names> all;
    for (const Column& column : columns)
      all.insert({fold_case(dialect.stored_name(column.name)), dialect.type_name(column.type)});
    return all;
  };
  return definitions(work_.db.describe("SELECT * FROM " + table_)) == definitions(layout_.columns);
}

Counts Target::write(const std::string& wanted, const std::optional<std::string>& held) {
  const Names columns = names_of(layout_.columns);
  Comparison comparison{.identity = layout_.identity, .label = layout_.label, .columns = columns};
  Counts counts;
  if (std::exchange(is_new_, false)) {
    probe("shortcut.empty_target");
    counts.added = work_.state.rows = work_.db.execute(fmt::format(
        "INSERT INTO {0} ({1}) SELECT {1} FROM {2} w", table_, sql::list(columns), wanted));
    comparison.before = fmt::format("(SELECT * FROM {} LIMIT 0)", table_);
    comparison.after = table_;
  } else {
    const Temp difference = rewrite(work_, table_, layout_, wanted, held);
    if (difference.rows == 0) return counts;
    const Row tally = work_.rows(fmt::format(
        R"(SELECT count(*) FILTER (WHERE held = 0), count(*) FILTER (WHERE held > 0 AND wanted > 0),
                  count(*) FILTER (WHERE wanted = 0)
           FROM (SELECT sum(__wanted) AS wanted, sum(__held) AS held FROM {} GROUP BY {}) d)",
        difference.name, sql::list(layout_.identity)))[0];
    counts = {
        .added = tally[0].integer(), .changed = tally[1].integer(), .deleted = tally[2].integer()};
    work_.state.rows += counts.added - counts.deleted;
    if (work_.must_recompute())
      work_.state.rows = work_.value("SELECT count(*) FROM " + table_).integer();
    comparison.before = fmt::format("(SELECT * FROM {} WHERE __held > 0)", difference.name);
    comparison.after = fmt::format("(SELECT * FROM {} WHERE __wanted > 0)", difference.name);
    extend_trail(difference);
  }
  list_differences(work_, comparison);
  work_.counts += counts;
  return counts;
}

void Target::extend_trail(const Temp& difference) {
  State& state = work_.state;
  const std::string trail = private_table(work_.name(), "trail");
  // What a whole recomputation mends, an edit by hand for one, the trail could not explain.
  const auto slowest = work_.must_recompute() ? std::nullopt : slowest_follower(work_);
  ++state.head;
  state.floor = slowest.value_or(state.head);
  work_.db.execute(fmt::format("DELETE FROM {} WHERE __position <= {}", trail, state.floor));
  if (!slowest) return;
  work_.db.execute(fmt::format("INSERT INTO {} SELECT {}, {}, __wanted - __held FROM {}", trail,
                               sql::list(names_of(layout_.columns)), state.head, difference.name));
}

}  // namespace tidemark
