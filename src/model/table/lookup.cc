#include "model/table/lookup.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/pinning.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

using namespace fmt::literals;

// What a timeline's `__answer` holds where it is not the `_seq` of the row that was found.
constexpr int kNoMatch = 0;
constexpr int kSeveralMatches = -1;

/// Values of unlike types are compared as text, which cannot fail.
std::string same_value(const Work& work, const std::string& left, const Type& left_type,
                       const std::string& right, const Type& right_type) {
  const Type common = wider(left_type, right_type);
  return comparable(work.dialect, left, left_type, common) + " = " +
         comparable(work.dialect, right, right_type, common);
}

}  // namespace

TableLookup::TableLookup(Work& work, const LookupSpec& spec, const Columns& available,
                         const std::string& owner)
    : work_(work), spec_(spec), journal_(work, spec.from.text) {
  const Columns offered = journal_.state().visible_columns();
  for (const auto& [here, there] : spec.match) {
    aliases_.push_back(fmt::format("__match{}", here_.size()));
    here_.push_back(here.column(available, owner));
    there_.push_back(there.column(offered, name()));
  }
  for (const auto& [alias, source] : spec.take) {
    Column column = source.column(offered, name());
    taken_from_.push_back(column.name);
    if (alias.text != source.text) column.name = alias.text;
    taken_.push_back(column);
    require_distinct(names_of(available + taken_), {.text = work.name(), .line = alias.line});
  }
  if (spec.at) at_ = spec.at->time_column(available, owner);
}

/// The live states of the looked-up rows, with the match's aliases and the taken columns.
std::string TableLookup::segments(const Scope& scope) const {
  Names items;
  Names needed;
  const auto add = [&](const std::string& source, const std::string& alias) {
    items.push_back(fmt::format("s.{} AS {}", sql::quote(source), sql::quote(alias)));
    if (!contains(needed, source)) needed.push_back(source);
  };
  for (std::size_t i = 0; i < there_.size(); ++i) add(there_[i].name, aliases_[i]);
  for (std::size_t i = 0; i < taken_.size(); ++i) add(taken_from_[i], taken_[i].name);
  return fmt::format("SELECT {}, _seq, __from, __to, __first FROM {} s WHERE NOT __gone AND {}",
                     join(items), journal_.states(needed, scope),
                     sql::all(names_of(there_), "s.{0} IS NOT NULL"));
}

/// For each value of the match, what it finds during spans that cover all of time.
std::string TableLookup::timeline(const Scope& scope) {
  const std::string taken = sql::leading(names_of(taken_), "s.{0}");
  const State& state = journal_.state();
  if (!state.journal.superseded && std::ranges::is_permutation(names_of(there_), state.key)) {
    return fmt::format("(SELECT {}, {} {} AS __from, __to, _seq AS __answer FROM ({}) s)",
                       sql::list(aliases_), taken, sql::literal(kBeginning), segments(scope));
  }
  // Running sums count the rows in force; where there is one, the sum of `_seq` is its own.
  // Where there is none, the next first state reaches back. Where there are several, the answer
  // is the one that the source later settled on: a past mistake must not stop the step for good.
  const Temp rows = work_.temp(segments(scope));
  const Temp spans = work_.temp(fmt::format(
      R"(
    SELECT *, min(CASE WHEN firsts THEN t END) OVER later AS next_first,
              min(CASE WHEN n <= 1 THEN t END) OVER later AS settled
    FROM (SELECT {match}, t, bool_or(is_first) AS firsts, sum(sum(step)) OVER earlier AS n,
                 sum(sum(step * _seq)) OVER earlier AS seq
          FROM (SELECT {match}, __from AS t, 1 AS step, _seq, __first AS is_first FROM {rows}
                UNION ALL SELECT {match}, __to, -1, _seq, FALSE FROM {rows} WHERE __to < {end}
                UNION ALL SELECT {match}, {beginning}, 0, 0, FALSE FROM {rows}) e
          GROUP BY {match}, t WINDOW earlier AS (PARTITION BY {match} ORDER BY t)) e
    WINDOW later AS (PARTITION BY {match} ORDER BY t DESC))",
      "match"_a = sql::list(aliases_), "rows"_a = rows.name, "end"_a = sql::literal(kEnd),
      "beginning"_a = sql::literal(kBeginning)));
  return fmt::format(
      R"((
    SELECT {match_a}, {taken} a.__from, a.__to, a.__answer FROM (
      SELECT {match}, t AS __from, coalesce(lead(t) OVER w, {end}) AS __to, __answer FROM (
        SELECT *, lag(__answer) OVER w AS former FROM (
          SELECT {match_a}, a.t,
                 CAST(CASE c.n WHEN 1 THEN c.seq WHEN 0 THEN {none} ELSE {several} END AS BIGINT) AS __answer
          FROM {spans} a
          JOIN {spans} b ON {same_b} AND b.t = CASE a.n WHEN 0 THEN coalesce(a.next_first, a.t) ELSE a.t END
          LEFT JOIN {spans} c ON {same_c} AND c.t = b.settled) a
        WINDOW w AS (PARTITION BY {match} ORDER BY t)) a
      WHERE former IS DISTINCT FROM __answer WINDOW w AS (PARTITION BY {match} ORDER BY t)) a
    LEFT JOIN {rows} s ON s._seq = a.__answer))",
      "match"_a = sql::list(aliases_), "match_a"_a = sql::list(aliases_, "a.{0}"),
      "taken"_a = taken, "end"_a = sql::literal(kEnd), "none"_a = kNoMatch,
      "several"_a = kSeveralMatches, "spans"_a = spans.name,
      "same_b"_a = sql::equal(aliases_, "a", "b"), "same_c"_a = sql::equal(aliases_, "a", "c"),
      "rows"_a = rows.name);
}

/// Piece `p` matches the looked-up `row`, which has the aliases.
std::string TableLookup::matches(const std::string& row) const {
  Names conditions;
  for (std::size_t i = 0; i < here_.size(); ++i) {
    conditions.push_back(same_value(work_, "p." + sql::quote(here_[i].name), here_[i].type,
                                    row + "." + aliases_[i], there_[i].type));
  }
  return join(conditions, " AND ");
}

/// A message that ends with the values of piece `p`. It is NULL if any of them is.
std::string TableLookup::describe_match(const std::string& opening) const {
  Names parts;
  for (std::size_t i = 0; i < here_.size(); ++i) {
    parts.push_back(sql::literal(fmt::format("{}{}=", i == 0 ? opening : ", ", there_[i].name)));
    parts.push_back(work_.cast("p." + sql::quote(here_[i].name), {}));
  }
  return join(parts, " || ");
}

/// `spans` of the timeline for each piece's own time, if that is the cheaper way.
std::optional<std::string> TableLookup::pinned(const std::string& spans, const std::string& pieces,
                                               std::int64_t count) {
  Names key;
  Names asked;
  Names offered;
  for (std::size_t i = 0; i < here_.size(); ++i) {
    const Type common = wider(here_[i].type, there_[i].type);
    const std::string as = " AS " + key.emplace_back(fmt::format("__pin{}", i));
    asked.push_back(comparable(work_.dialect, sql::quote(here_[i].name), here_[i].type, common) +
                    as);
    offered.push_back(comparable(work_.dialect, aliases_[i], there_[i].type, common) + as);
  }
  return pinned_spans(work_,
                      {.key = key,
                       .asks = fmt::format("(SELECT {}, {} AS __at FROM {} p)", join(asked),
                                           as_of(work_, at_), pieces),
                       .most_asks = count,
                       .spans = fmt::format("(SELECT *, {} FROM {} l)", join(offered), spans),
                       .from = "__from",
                       .to = "__to"});
}

std::string TableLookup::apply(const Temp& rows, const Names& columns, bool few) {
  const std::string& pieces = rows.name;
  Scope scope;
  if (few) {
    scope = scope_of(work_, rows_matching(work_, journal_.table(), there_, pieces, names_of(here_)),
                     journal_.state().key);
  }
  std::string bad_time = "NULL";
  if (at_ && at_->type.is(Kind::Text)) {
    const std::string time = "p." + sql::quote(at_->name);
    bad_time = fmt::format("CASE WHEN {} IS NULL THEN {} || {} END",
                           work_.dialect.instant(time, *at_, DayEdge::End),
                           sql::literal(at_->name + " is not a time: "), time);
  }
  std::string spans = timeline(scope);
  std::string when =
      at_ ? "p.__at >= l.__from AND p.__at < l.__to" : "p.__from < l.__to AND p.__to > l.__from";
  if (at_ && journal_.state().journal.superseded) {
    if (const auto at_each = pinned(spans, pieces, rows.rows)) {
      spans = *at_each;
      when = "p.__at = l.__at";
    }
  }
  // A deleted state is never split: it has the values of its beginning.
  return fmt::format(
      R"((
    SELECT {columns}, {taken} {from} AS __from, {to} AS __to, p.__gone, p.__first,
           coalesce(p.__reason, {bad_time}, CASE WHEN l.__answer = {several} THEN {several_text}
                                     WHEN coalesce(l.__answer, {none}) = {none} THEN {none_text} END) AS __reason,
           p.__ambiguous OR (p.__reason IS NULL AND coalesce(l.__answer = {several}, FALSE)) AS __ambiguous
    FROM (SELECT *, {at} AS __at FROM {pieces} p) p LEFT JOIN {timeline} l ON {matches} AND {when}
    WHERE NOT (p.__gone AND {from} > p.__from)))",
      "columns"_a = sql::list(columns, "p.{0}"),
      "taken"_a = sql::leading(names_of(taken_), "l.{0}"),
      "from"_a = at_ ? "p.__from" : "greatest(p.__from, coalesce(l.__from, p.__from))",
      "to"_a = at_ ? "p.__to" : "least(p.__to, coalesce(l.__to, p.__to))", "bad_time"_a = bad_time,
      "several"_a = kSeveralMatches, "none"_a = kNoMatch,
      "several_text"_a = describe_match(fmt::format("more than one row of {} has ", name())),
      "none_text"_a =
          spec_.keeps_missing ? "NULL" : describe_match(fmt::format("no row of {} has ", name())),
      "at"_a = as_of(work_, at_), "pieces"_a = pieces, "timeline"_a = spans,
      "matches"_a = matches("l"), "when"_a = when);
}

void TableLookup::prepare_searches() const {
  journal_.prepare_search(work_.db);
  work_.db.prepare_search(journal_.table(), names_of(there_));
}

std::string TableLookup::as_matched(const std::string& rows) const {
  Names items;
  for (std::size_t i = 0; i < here_.size(); ++i) {
    items.push_back(
        fmt::format("r.{} AS {}", sql::quote(there_[i].name), sql::quote(here_[i].name)));
  }
  return fmt::format("SELECT {} FROM {} r", join(items), rows);
}

std::string TableLookup::changed_matches() {
  const Scope changed =
      scope_of(work_, journal_.changed_since(work_.position(name())), journal_.state().key);
  return as_matched(changed.of(journal_.table()));
}

std::string TableLookup::matches_giving(const std::string& values, const Columns& names) const {
  Columns sources;
  for (const Column& column : names) {
    const auto index = std::ranges::find(taken_, column) - taken_.begin();
    sources.push_back({.name = taken_from_[index], .type = column.type});
  }
  return as_matched(rows_matching(work_, journal_.table(), sources, values, names_of(names)));
}

std::string rows_matching(const Work& work, const std::string& rows, const Columns& columns,
                          const std::string& values, const Names& names) {
  const std::string distinct =
      fmt::format("SELECT DISTINCT {} FROM {} v", sql::list(names), values);
  const Columns described = work.db.describe(distinct);
  Names conditions;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    conditions.push_back(same_value(work, "r." + sql::quote(columns[i].name), columns[i].type,
                                    "v." + sql::quote(names[i]), described[i].type));
  }
  return fmt::format("(SELECT r.* FROM {} r JOIN ({}) v ON {})", rows, distinct,
                     join(conditions, " AND "));
}

}  // namespace tidemark
