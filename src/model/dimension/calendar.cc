#include "model/dimension/calendar.h"

#include <fmt/format.h>

#include "base/probe.h"
#include "model/dimension/asks.h"
#include "model/steps.h"
#include "model/target.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

std::string has_key(const std::string& day) {
  return day + " BETWEEN DATE '0001-01-01' AND DATE '9999-12-31'";
}

std::string key_of(const Dialect& dialect, const std::string& day) {
  return fmt::format("{} * 10000 + {} * 100 + {}", dialect.date_part("year", day),
                     dialect.date_part("month", day), dialect.date_part("day", day));
}

std::string named(const std::string& value, const Names& names) {
  std::string cases;
  for (int number = 1; const std::string& name : names) {
    cases += fmt::format(" WHEN {} THEN '{}'", number++, name);
  }
  return fmt::format("CASE {}{} END", value, cases);
}

std::vector<Computed> calendar_columns(const Dialect& dialect, const CalendarSpec& spec) {
  const auto of_day = [&](std::string_view part) { return dialect.date_part(part, "day"); };
  const auto column = [](std::string name, Kind kind, std::string value) {
    return Computed{.column = {.name = std::move(name), .type = {.kind = kind}},
                    .sql = std::move(value)};
  };
  const auto field = [&](std::string name, std::string_view part) {
    return column(std::move(name), Kind::Integer, of_day(part));
  };
  return {
      column(spec.surrogate_key.text, Kind::Integer,
             fmt::format("coalesce({}, 0)", key_of(dialect, "day"))),
      column("date", Kind::Date, "day"),
      field("year", "year"),
      field("quarter", "quarter"),
      field("month", "month"),
      column("month_name", Kind::Text,
             named(of_day("month"), {"January", "February", "March", "April", "May", "June", "July",
                                     "August", "September", "October", "November", "December"})),
      field("day", "day"),
      column("day_name", Kind::Text,
             named(of_day("isodow"),
                   {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"})),
      field("iso_year", "isoyear"),
      field("iso_week", "week"),
      field("iso_weekday", "isodow"),
      column("is_weekend", Kind::Boolean, of_day("isodow") + " > 5"),
  };
}

/// Notes the days outside the range that facts use. Returns how many are new.
std::int64_t add_asked_days(Work& work, const CalendarSpec& spec, const std::vector<Ask>& asks,
                            const std::string& extra_days) {
  std::int64_t added = 0;
  for (const Ask& ask : asks) {
    const Column& time = ask.columns.front();
    if (!time.type.can_be_time()) continue;
    added += work.db.execute(fmt::format(
        R"(INSERT INTO {0} SELECT day FROM (SELECT DISTINCT {1} AS day FROM {2} r) d
           WHERE {3} AND day NOT BETWEEN {4} AND {5} AND day NOT IN (SELECT day FROM {0}))",
        extra_days, work.dialect.day(sql::quote(time.name), time),
        unseen_rows(work, ask, work.must_recompute()), has_key("day"), sql::literal(spec.first),
        sql::literal(spec.last)));
  }
  return added;
}

}  // namespace

std::string calendar_key(const Work& work, const Column& time) {
  const std::string day = work.dialect.day(sql::quote(time.name), time);
  return work.cast(
      fmt::format("CASE WHEN {} THEN {} ELSE 0 END", has_key(day), key_of(work.dialect, day)),
      {.kind = Kind::Integer});
}

void update(Work& work, const CalendarSpec& spec) {
  const std::vector<Ask> asks = follow_asks(work, 1);
  if (!work.must_recompute() && !work.has_news()) return probe("shortcut.nothing_due");
  const std::string extra_days = private_table(work.name(), "keys");
  if (work.edited()) work.create(extra_days, {{.name = "day", .type = {.kind = Kind::Date}}});
  if (add_asked_days(work, spec, asks, extra_days) == 0 && !work.must_recompute()) return;

  const std::vector<Computed> columns = calendar_columns(work.dialect, spec);
  const Names key{spec.surrogate_key.text};
  work.state.key = {"date"};
  work.state.dimension.surrogate_key = key.front();
  Names items;
  for (const Computed& each : columns) {
    items.push_back(work.cast(each.sql, each.column.type) + " AS " + sql::quote(each.column.name));
  }
  Target target(work, {.columns = columns_of(columns), .identity = key, .label = key});
  target.write(
      fmt::format("(SELECT {} FROM ({} UNION ALL SELECT day FROM {} UNION ALL SELECT NULL) d "
                  "ORDER BY 1)",
                  join(items), work.dialect.days(spec.first, spec.last), extra_days),
      target.table());
}

}  // namespace tidemark
