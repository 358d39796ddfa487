#include "model/rollup/shape.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/journal.h"
#include "sql/sql.h"

namespace tidemark {

RollupShape::RollupShape(Work& work, const RollupSpec& spec) : work_(work), spec_(spec) {
  const std::string& from = spec.from.text;
  const State& state = work.input(from);
  const Columns available = state.visible_columns();
  time_ = spec.time.value_or(Word{.text = state.fact.time, .line = spec.from.line})
              .time_column(available, from);
  input_ = state.has_journal() ? Journal(work, from).live() : sql::quote(from);
  period_ = work.dialect.period(work.dialect.instant(sql::quote(time_.name), time_, DayEdge::Start),
                                spec.every);
  bind_groups(available);
  for (const Pair& measure : spec.measures)
    measures_.push_back(bind_measure(work, measure, available, from));
}

/// The fact's surrogate key that `qualifier` stands for: itself, or its dimension.
std::string RollupShape::role_named(const Word& qualifier) const {
  Names known;
  Names roles;
  for (const auto& [key, dimension] : work_.input(spec_.from.text).fact.dimensions) {
    if (same_name(qualifier.text, key)) return key;
    if (same_name(qualifier.text, dimension)) roles.push_back(key);
    known.push_back(dimension);
    known.push_back(key);
  }
  if (roles.size() == 1) return roles.front();
  if (roles.empty()) {
    throw qualifier.error(fmt::format("{} has no dimension '{}'", spec_.from.text, qualifier.text),
                          suggest(qualifier.text, known));
  }
  throw qualifier.error(
      fmt::format("{} plays several roles in {}", qualifier.text, spec_.from.text),
      fmt::format("Write {} in its place.", join(roles, " or ")));
}

Computed RollupShape::attribute(const Word& qualifier, const Word& name) {
  const std::string key = role_named(qualifier);
  const std::string& dimension = work_.input(spec_.from.text).fact.dimensions.at(key);
  const Column column = name.column(work_.input(dimension).columns, dimension);
  auto role = std::ranges::find(joined_, key, &Joined::fact_key);
  if (role == joined_.end()) role = joined_.insert(role, {.fact_key = key, .dimension = dimension});
  role->attributes.push_back(column.name);
  work_.follow(dimension, dimension);
  const std::string alias = fmt::format("__by{}", taken_.size());
  taken_.push_back(
      fmt::format("d{}.{} AS {}", role - joined_.begin(), sql::quote(column.name), alias));
  return {.column = column, .sql = alias};
}

void RollupShape::bind_groups(const Columns& available) {
  std::map<std::size_t, std::string> qualifiers;  // Of the groups that are named by an attribute.
  for (const Output& by : spec_.by) {
    const Word& written = by.expression.value_or(by.name);
    const std::size_t dot = written.text.find('.');
    const bool is_attribute =
        dot != std::string::npos &&
        (!by.expression || written.text.find_first_of("()<>=+-*/|'") == std::string::npos) &&
        find_column(available, written.text) == nullptr &&
        !same_name(written.text.substr(0, dot), spec_.from.text);
    if (!is_attribute) {
      groups_.append_range(bind_outputs(work_, {by}, available, spec_.from.text));
      continue;
    }
    const Word qualifier{.text = written.text.substr(0, dot), .line = written.line};
    groups_.push_back(
        attribute(qualifier, {.text = written.text.substr(dot + 1), .line = written.line}));
    if (by.expression) {
      groups_.back().column.name = by.name.text;
    } else {
      qualifiers[groups_.size() - 1] = qualifier.text;
    }
  }
  const Names names = names_of(columns_of(groups_));
  for (const auto& [index, qualifier] : qualifiers) {
    std::string& name = groups_[index].column.name;
    if (std::ranges::count(names, name) > 1) name = fmt::format("{}_{}", qualifier, name);
  }
}

TableLayout RollupShape::layout() const {
  const Columns identity =
      Columns{{.name = std::string(kPeriodStart), .type = {.kind = Kind::TimestampTz}}} +
      columns_of(groups_);
  TableLayout layout{.columns = identity + columns_of(measures_),
                     .identity = names_of(identity),
                     .label = names_of(identity),
                     .time = std::string(kPeriodStart)};
  for (const Computed& measure : measures_) {
    if (measure.column.type.is_float()) layout.approximate.push_back(measure.column.name);
  }
  return layout;
}

void RollupShape::prepare_searches() const {
  const std::string& from = spec_.from.text;
  std::string table = input_;
  if (work_.input(from).has_journal()) {
    const Journal journal(work_, from);
    journal.prepare_search(work_.db);
    table = journal.table();
  }
  if (time_.type.is_time()) work_.db.prepare_search(table, {time_.name});
  for (const Joined& role : joined_) work_.db.prepare_search(table, {role.fact_key});
}

std::string RollupShape::aggregate(const std::string& rows) const {
  std::string joins;
  for (std::size_t n = 0; const Joined& role : joined_) {
    joins += fmt::format(" LEFT JOIN {0} d{1} ON d{1}.{2} = r.{3}", sql::quote(role.dimension), n++,
                         sql::quote(work_.input(role.dimension).dimension.surrogate_key),
                         sql::quote(role.fact_key));
  }
  Names items{fmt::format("__period AS {}", kPeriodStart)};
  Names ordinals{"1"};
  for (const Computed& group : groups_) {
    items.push_back(group.item());
    ordinals.push_back(std::to_string(items.size()));
  }
  for (const Computed& measure : measures_) items.push_back(measure.item());
  return fmt::format("(SELECT {} FROM (SELECT {} FROM {} r{}) AS {} GROUP BY {} ORDER BY 1)",
                     join(items), join(Names{"r.*"} + taken_), rows, joins,
                     sql::quote(spec_.from.text), join(ordinals));
}

}  // namespace tidemark
