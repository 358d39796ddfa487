#include "model/expressions.h"

#include <fmt/format.h>

#include <algorithm>

#include "sql/sql.h"
#include "sql/tokens.h"

namespace tidemark {
namespace {

std::string users_sql(const Work& work, const Word& expression, const Columns& available,
                      const std::string& owner) {
  return work.dialect.users_sql(expression.text,
                                names_of(available) + without({owner}, names_of(available)));
}

std::string select_over(const Work& work, const Names& items, const Columns& available,
                        const std::string& owner) {
  return fmt::format("SELECT {} FROM (SELECT {}) AS {}", join(items), work.nulls(available),
                     sql::quote(owner));
}

/// The type of the last of `items`, which is the user's `expression`.
Type type_of(Work& work, const Word& expression, const Names& items, const Columns& available,
             const std::string& owner, std::string_view as = "") {
  try {
    return work.db.describe(select_over(work, items, available, owner)).back().type;
  } catch (const InvalidSql& error) {
    throw expression.error(
        fmt::format("`{}` is not valid in {}: {}", expression.text, work.name(), error.what()),
        fmt::format("Write it in the warehouse's SQL{}, over the columns of {}.", as, owner));
  }
}

/// Refuses a valid expression that the step cannot compute row by row. The warehouse is the judge:
/// WHERE takes no aggregate and nothing that gives several rows. A table also attempts it.
void require_value_of_row(Work& work, const Word& written, const Attempt& value,
                          const Names& earlier = {}) {
  if (!work.must_recompute()) return;
  const auto require = [&](const std::string& item, const std::string& filter,
                           std::string_view problem, const std::string& remedy) {
    try {
      work.db.describe(select_over(work, earlier + Names{item}, value.columns, value.owner) +
                       filter);
    } catch (const InvalidSql&) {
      throw written.error(fmt::format("`{}` in {} {}", written.text, work.name(), problem), remedy);
    }
  };
  require("1", fmt::format(" WHERE {} IS NULL", value.expression),
          "does not give one value for each row",
          "An aggregate belongs in a rollup's `measures`, or in a table with `sql`.");
  if (work.step.as<TableSpec>() == nullptr) return;
  require(work.db.attempt(value), "",
          "does not depend on its row alone, as with a subquery or random()",
          "Take other rows' values with `lookups`, or compute it in a table with `sql`.");
}

/// Only the rows that changed are computed again, so it would see some of the rows.
void refuse_windows(const Word& expression) {
  const sql::Tokens tokens(expression.text);
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (!tokens[at - 1].is(")") || !tokens[at].is("OVER")) continue;
    throw expression.error(
        fmt::format("`{}` has a window, which looks at other rows", expression.text),
        "Compute it in a table with `sql`.");
  }
}

Computed untyped(const Work& work, const Pair& entry, const Columns& available,
                 const std::string& owner) {
  const auto& [name, expression] = entry;
  refuse_windows(expression);
  const Column* renamed = find_column(available, expression.text);
  return {.column = {.name = name.text, .zone = zone_of(work, expression, available)},
          .sql = renamed != nullptr ? sql::quote(renamed->name)
                                    : users_sql(work, expression, available, owner),
          .is_plain = false};
}

}  // namespace

std::string Computed::item() const { return sql + " AS " + sql::quote(column.name); }

Columns columns_of(const std::vector<Computed>& computed) {
  Columns columns;
  for (const Computed& each : computed) columns.push_back(each.column);
  return columns;
}

std::vector<Computed> bind_outputs(Work& work, const Outputs& outputs, const Columns& available,
                                   const std::string& owner) {
  const auto is_listed = [&](const Column& column) {
    return std::ranges::any_of(
        outputs, [&](const Output& output) { return same_name(output.name.text, column.name); });
  };
  std::vector<Computed> bound;
  Names earlier;  // An expression may use those before it.
  for (const auto& [name, expression] : outputs) {
    if (!expression && name.text == "*") {
      for (const Column& column : available) {
        if (!is_listed(column)) bound.push_back({.column = column, .sql = sql::quote(column.name)});
      }
    } else if (!expression) {
      const Column column = name.column(available, owner);
      bound.push_back({.column = column, .sql = sql::quote(column.name)});
    } else {
      Computed computed = untyped(work, {.name = name, .value = *expression}, available, owner);
      const Names items = earlier + Names{computed.item()};
      computed.column.type = type_of(work, *expression, items, available, owner);
      if (find_column(available, expression->text) == nullptr) {
        require_value_of_row(work, *expression,
                             {.expression = computed.sql,
                              .type = computed.column.type,
                              .columns = available,
                              .owner = owner},
                             earlier);
      }
      earlier = items;
      bound.push_back(std::move(computed));
    }
  }
  return bound;
}

Computed bind_measure(Work& work, const Pair& measure, const Columns& available,
                      const std::string& owner) {
  Computed computed = untyped(work, measure, available, owner);
  // Beside another aggregate, an expression that is none is refused.
  computed.column.type = type_of(work, measure.value, {"count(*) AS __rows", computed.item()},
                                 available, owner, " as an aggregate, such as sum(amount)");
  return computed;
}

std::string zone_of(const Work& work, const Word& expression, const Columns& available) {
  for (const Column& column : available) {
    if (column.type.can_be_time() && expression.mentions(column.name)) return column.zone;
  }
  return work.project.zone.name();
}

std::string bind_condition(Work& work, const Word& condition, const Columns& available,
                           const std::string& owner) {
  std::string text =
      work.cast(users_sql(work, condition, available, owner), {.kind = Kind::Boolean});
  const Type type = type_of(work, condition, {text}, available, owner);
  require_value_of_row(work, condition,
                       {.expression = text, .type = type, .columns = available, .owner = owner});
  return text;
}

std::string as_of(const Work& work, const std::optional<Column>& time) {
  std::string last = sql::literal(kEnd - Duration{1});
  if (!time) return last;
  return fmt::format("least(greatest(coalesce({0}, {2}), {1}), {2})",
                     work.dialect.instant(sql::quote(time->name), *time, DayEdge::End),
                     sql::literal(kBeginning), last);
}

void require_times(Work& work, const std::string& rows, const Column& time, const Names& key) {
  if (!time.type.is(Kind::Text)) return;
  const std::string value = sql::quote(time.name);
  const Rows found = work.rows(fmt::format(
      "SELECT {}{} FROM {} r WHERE {} IS NOT NULL AND {} IS NULL LIMIT 1", sql::leading(key), value,
      rows, value, work.dialect.instant(value, time, DayEdge::Start)));
  if (found.empty()) return;
  throw Error(Fault::Data,
              fmt::format("'{}' is {} in the row with {}, which is not a time", time.name,
                          found[0].back().shown(), label(key, found[0])),
              "Mend that row. A time is written like 2025-03-01 08:00.");
}

std::string roughly_between(const Column& time, Instant from, Instant to) {
  if (!time.type.is_time()) return "TRUE";
  const auto bound = [&](Instant instant, int days_of_slack) {
    if (time.type.is(Kind::TimestampTz)) return sql::literal(instant);
    const auto day = std::chrono::floor<std::chrono::days>(instant).time_since_epoch().count();
    return time.type.name() + " " + sql::literal(format_date(day + days_of_slack));
  };
  Names bounds{"TRUE"};
  if (from > kBeginning) bounds.push_back(sql::quote(time.name) + " >= " + bound(from, -2));
  if (to < kEnd) bounds.push_back(sql::quote(time.name) + " <= " + bound(to, 2));
  return "(" + join(bounds, " AND ") + ")";
}

std::string comparable(const Dialect& dialect, const std::string& value, const Type& type,
                       const Type& key) {
  const bool is_inexact = type.is_float() && !key.is_float();
  if (type == key || (type.is_number() && key.is_number() && !is_inexact)) return value;
  std::string converted = dialect.try_cast(value, key);
  if (!key.is_number()) return converted;
  // A cast would round '6.6' to 7.
  return fmt::format("CASE WHEN {0} = {1} THEN {0} END", converted,
                     dialect.try_cast(value, {.kind = Kind::Double}));
}

std::string differ(const Columns& columns, std::string_view left, std::string_view right) {
  Names tests{"FALSE"};
  for (const Column& column : columns) {
    // One month and thirty days are equal to the warehouse, but not the same.
    const char* pattern = column.type.kind == Kind::Interval
                              ? "CAST({} AS VARCHAR) IS DISTINCT FROM CAST({} AS VARCHAR)"
                              : "({}) IS DISTINCT FROM ({})";
    tests.push_back(sql::list({column.name}, fmt::format(fmt::runtime(pattern), left, right)));
  }
  return "(" + join(tests, " OR ") + ")";
}

}  // namespace tidemark
