#include "model/dimension/versions.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/dimension/imported.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

using namespace fmt::literals;
using Treatment = DimensionShape::Treatment;

Names member_key(const DimensionSpec& spec, const State& input,
                 const std::optional<Column>& effective) {
  const Names inherited =
      input.is_bag() ? Names{} : without(input.key, {effective ? effective->name : ""});
  const Names key =
      spec.key.empty() ? inherited
                       : names_of(columns_named(spec.key, input.visible_columns(), spec.from.text));
  if (key.empty() || (!effective && input.is_bag())) {
    throw spec.from.error(fmt::format("{} has no key that could identify a member", spec.from.text),
                          "Give it a `key`; or give the dimension `key` and `effective`.");
  }
  if (!effective && !std::ranges::is_permutation(key, input.key)) {
    throw spec.from.error(
        fmt::format("the dimension's key ({}) is not that of {} ({})", join(key), spec.from.text,
                    join(input.key)),
        "Add `effective` if the source has one row for each period, or set `key` on the feed.");
  }
  return key;
}

Names source_columns(const DimensionShape& shape) {
  Names names;
  for (const auto& attribute : shape.attributes) {
    if (!contains(names + shape.key, attribute.source)) names.push_back(attribute.source);
  }
  return names;
}

/// Where the source keeps history itself, a member's states are its live rows. With none left,
/// it is the last of its deleted rows.
std::string effective_states(Work& work, const DimensionShape& shape, const Column& effective,
                             const Journal& input, const Scope& scope) {
  const State& state = input.state();
  const Scope of_rows = scope.is_all() ? scope : scope_of(work, scope.of(input.table()), state.key);
  const std::string latest =
      fmt::format("(SELECT {}, __from AS __changed, __gone FROM {} s WHERE __to = {})",
                  sql::list(names_of(state.columns)),
                  input.states(names_of(state.columns), of_rows), sql::literal(kEnd));
  return fmt::format(
      R"((
    SELECT * FROM (
      SELECT *, bool_and(__gone) OVER (PARTITION BY {key}) AS __all_gone,
             row_number() OVER (PARTITION BY {key}, __gone, CASE WHEN NOT __gone THEN __from END
                                ORDER BY __from DESC, __changed DESC, {row_key}) AS __rank
      FROM (SELECT *, least(greatest(coalesce({start}, {beginning}), {beginning}), {last}) AS __from
            FROM {rows} r WHERE {has_member}) r) r
    WHERE __rank = 1 AND __gone = __all_gone))",
      "key"_a = sql::list(shape.key), "row_key"_a = sql::list(state.key, "{0} DESC"),
      "start"_a = work.dialect.instant(sql::quote(effective.name), effective, DayEdge::Start),
      "beginning"_a = sql::literal(kBeginning), "last"_a = sql::literal(kEnd - Duration{1}),
      "has_member"_a = sql::all(shape.key, "{0} IS NOT NULL"), "rows"_a = scope.of(latest));
}

std::string single_versions(const Work& work, const DimensionShape& shape,
                            const std::string& states) {
  Names items;
  for (const auto& [column, source, treatment] : shape.attributes) {
    items.push_back(treatment == Treatment::Previous
                        ? work.nulls({column})
                        : sql::quote(source) + " AS " + sql::quote(column.name));
  }
  items.emplace_back("__from AS __opened, 1 AS __version, __to, __gone, _seq");
  return fmt::format("(SELECT {}, {} FROM {} s)", sql::list(shape.key), join(items), states);
}

}  // namespace

DimensionShape::DimensionShape(const DimensionSpec& spec, const State& input) {
  const Columns available = input.visible_columns();
  const std::string& owner = spec.from.text;
  if (spec.effective) effective = spec.effective->time_column(available, owner);
  key = member_key(spec, input, effective);

  std::map<std::string, Treatment> listed;
  std::optional<Treatment> of_the_rest;
  for (const auto& [words, treatment] :
       {std::pair{&spec.history, Treatment::History}, std::pair{&spec.overwrite, Treatment::Latest},
        std::pair{&spec.fixed, Treatment::First}}) {
    for (const Word& word : *words) {
      if (word.text == "*") {
        of_the_rest = treatment;
      } else {
        listed[word.column(available, owner).name] = treatment;
      }
    }
  }
  for (const Column& column : available) {
    const bool is_time_of_change = column.name == input.journal.changed_at || column == effective;
    if (of_the_rest && !is_time_of_change) listed.try_emplace(column.name, *of_the_rest);
    if (listed.contains(column.name) && !contains(key, column.name)) {
      attributes.push_back(
          {.column = column, .source = column.name, .treatment = listed[column.name]});
    }
  }
  for (const auto& [pairs, treatment] : {std::pair{&spec.previous, Treatment::Previous},
                                         std::pair{&spec.current, Treatment::Latest}}) {
    for (const auto& [name, value] : *pairs) {
      Column column = value.column(available, owner);
      const std::string source = std::exchange(column.name, name.text);
      attributes.push_back({.column = column, .source = source, .treatment = treatment});
    }
  }
}

Columns DimensionShape::attribute_columns() const {
  Columns columns;
  for (const Attribute& attribute : attributes) columns.push_back(attribute.column);
  return columns;
}

bool DimensionShape::versioned() const {
  return std::ranges::contains(attributes, Treatment::History, &Attribute::treatment);
}

bool has_single_versions(const DimensionShape& shape, const Journal& input) {
  return !shape.effective && !input.state().journal.superseded;
}

std::string versions(Work& work, const DimensionShape& shape, const Journal& input,
                     const Scope& scope) {
  const Names sources = source_columns(shape);
  std::string states = shape.effective
                           ? effective_states(work, shape, *shape.effective, input, scope)
                           : input.states(sources, scope);
  const bool is_imported = !work.state.dimension.imported.empty();
  if (is_imported) {
    states = with_imported(work, shape.key, pick(input.state().columns, sources), states, scope);
  } else if (has_single_versions(shape, input)) {
    return single_versions(work, shape, states);
  }

  const std::string key = sql::list(shape.key);
  const std::string in_order = fmt::format("(PARTITION BY {} ORDER BY __from)", key);
  Columns historic;
  std::string values;
  for (int index = 0; const auto& [column, source, treatment] : shape.attributes) {
    std::string value = "s." + sql::quote(source);
    if (treatment == Treatment::History) historic.push_back(column);
    if (treatment == Treatment::Latest) value = fmt::format("last_value({}) OVER member", value);
    if (treatment == Treatment::First) value = fmt::format("first_value({}) OVER member", value);
    if (treatment == Treatment::Previous) {
      states = fmt::format(
          R"((SELECT *, lag({0}) OVER w AS __before{1},
                     CASE WHEN lag(__from) OVER w IS NOT NULL AND {0} IS DISTINCT FROM lag({0}) OVER w
                          THEN __from END AS __changed{1} FROM {2} s WINDOW w AS {3}))",
          value, ++index, states, in_order);
      value = fmt::format(
          "first_value(__before{0}) OVER (PARTITION BY {1} ORDER BY __changed{0} DESC NULLS LAST, "
          "__from)",
          index, key);
    }
    values += fmt::format("{} AS {}, ", value, sql::quote(column.name));
  }
  const std::string changed =
      fmt::format("{}s.__gone <> lag(s.__gone) OVER w OR {}", is_imported ? "s.__imported OR " : "",
                  differ(historic, "s.{0}", "lag(s.{0}) OVER w"));
  return fmt::format(
      R"((
    SELECT {key}, {attributes} __from AS __opened, CAST(row_number() OVER w AS INTEGER) AS __version,
           coalesce(lead(__from) OVER w, {end}) AS __to, __gone
    FROM (SELECT {key}, {values} __from, {gone} AS __gone,
                 lag(__from) OVER w IS NULL OR {changed} AS __starts
          FROM {states} s
          WINDOW w AS {in_order},
                 member AS (PARTITION BY {key} ORDER BY __from
                            ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)) s
    WHERE __starts WINDOW w AS {in_order}))",
      "key"_a = key, "attributes"_a = sql::leading(names_of(shape.attribute_columns())),
      "end"_a = sql::literal(kEnd), "values"_a = values,
      "gone"_a = shape.versioned() ? "s.__gone" : "last_value(s.__gone) OVER member",
      "changed"_a = shape.versioned() ? changed : "FALSE", "states"_a = states,
      "in_order"_a = in_order);
}

}  // namespace tidemark
