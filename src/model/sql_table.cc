#include <fmt/format.h>

#include <algorithm>

#include "base/probe.h"
#include "model/feed_shape.h"
#include "model/feed_store.h"
#include "model/steps.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

/// The user's query, in which an input's name alone stands for its live rows.
std::string query_of(const Work& work, const SqlTableSpec& spec) {
  Names staged;
  Names known = work.step.inputs;
  for (const std::string& input : work.step.inputs) {
    if (work.input(input).has_journal()) staged.push_back(input);
    for (const Column& column : work.input(input).columns) {
      if (!std::ranges::contains(known, column.name)) known.push_back(column.name);
    }
  }
  return fmt::format("{}{} SELECT * FROM {} AS query", staged.empty() ? "" : "WITH ",
                     sql::list(staged, "{0} AS (SELECT * FROM staging.{0})"),
                     work.dialect.users_sql(spec.sql.text, known));
}

Columns describe(Work& work, const SqlTableSpec& spec, const std::string& query) {
  try {
    Columns columns = work.db.describe(query);
    Columns available;
    for (const std::string& input : work.step.inputs)
      available.append_range(work.input(input).columns);
    for (Column& column : columns) column.zone = zone_of(work, {.text = column.name}, available);
    return columns;
  } catch (const InvalidSql& error) {
    throw spec.sql.error(fmt::format("the sql of {} is not valid: {}", work.name(), error.what()),
                         "Write it in the warehouse's SQL, over the steps in `inputs`.");
  }
}

}  // namespace

void update(Work& work, const SqlTableSpec& spec) {
  if (!work.must_recompute() && !work.has_news()) return probe("shortcut.nothing_due");
  const std::string query = query_of(work, spec);
  const Columns columns = fit_to_history(work, describe(work, spec, query));
  FeedStore store(work, spec.rules);
  store.conform(columns, names_of(columns_named(spec.rules.key, columns, work.name())));

  const Names values = casts(work, columns);
  const Temp rows = work.temp(fmt::format("SELECT {} FROM ({}) r", join(values), query));
  if (!store.unfilled().empty()) store.backfill(rows);
  store.merge({.rows = rows, .covers = "TRUE"});
  store.guard_deletes();
}

}  // namespace tidemark
