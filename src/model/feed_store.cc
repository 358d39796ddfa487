#include "model/feed_store.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/differences.h"
#include "model/feed_shape.h"
#include "model/forgotten.h"
#include "model/replay.h"
#include "rows/distinct.h"
#include "rows/instants.h"
#include "sql/sql.h"

namespace tidemark {

using namespace fmt::literals;

FeedStore::FeedStore(Work& work, ChangeRules rules)
    : work_(work),
      state_(work.state),
      journal_(work.name(), work.state),
      rules_(std::move(rules)),
      previous_run_(std::max(instant_at(state_.run_at), kBeginning)),
      rows_before_(state_.rows) {}

void FeedStore::conform(const Columns& columns, const Names& key) {
  if (rules_.deleted_when) {
    if (key.empty()) {
      throw rules_.deleted_when->error("deleted_when needs a key, to tell which row is meant",
                                       "Add `key`, or leave those rows out with `where`.");
    }
    deleted_when_ = bind_condition(work_, *rules_.deleted_when, columns, work_.name());
  }
  state_.journal.changed_at =
      rules_.changed_at ? rules_.changed_at->time_column(columns, work_.name()).name : "";
  for (const Word& name : rules_.personal) {
    if (contains(names_of(state_.journal.retired + state_.columns), name.text) &&
        !contains(key, name.text))
      continue;
    if (!contains(key, name.column(columns, work_.name()).name)) continue;
    throw name.error(fmt::format("'{}' is part of the key of {}, so it cannot be erased", name.text,
                                 work_.name()),
                     "Take it out of `personal`, or choose another `key`.");
  }
  reshape_journal(work_, columns, key);
  // A personal column that comes later, or under a new name, must not bring the values back.
  Names& forgotten = state_.journal.forgotten;
  for (const Word& name : rules_.personal) {
    const Column* column = find_column(columns, name.text);
    if (column != nullptr && !forgotten.empty() && !contains(forgotten, column->name))
      forgotten.push_back(column->name);
  }
}

/// When a row says that it changed, within the beginning of history and the capture time.
std::string FeedStore::stamp() const {
  if (as_of_) return sql::literal(*as_of_);
  if (rules_.dated_at_previous_run) return sql::literal(previous_run_);
  std::string now = sql::literal(work_.orders.now);
  const Column* column = find_column(state_.columns, state_.journal.changed_at);
  if (column == nullptr) return now;
  return fmt::format("greatest(least(coalesce({0}, {1}), {1}), {2})",
                     work_.dialect.instant(sql::quote(column->name), *column, DayEdge::Start), now,
                     sql::literal(kBeginning));
}

void FeedStore::require_stamps(const std::string& rows) const {
  const Column* column = find_column(state_.columns, state_.journal.changed_at);
  if (column != nullptr) require_times(work_, rows, *column, state_.key);
}

std::string FeedStore::marked() const {
  return fmt::format("coalesce({}, FALSE)", deleted_when_.value_or("FALSE"));
}

void FeedStore::fill(Stream rows, bool key_is_certain) {
  if (!state_.journal.forgotten.empty()) return merge({.rows = work_.temp(*rows)});
  if (const auto distinct = distinct_texts(rows)) {
    state_.journal.distinct = *distinct;
    work_.db.expect(
        journal_.table(),
        {.distinct = *distinct, .steady = {"_run", "_change", "_captured", "_until", "_absent"}});
  }
  rows = numbered(std::move(rows), "_seq", next_position(work_));
  // PostgreSQL's COPY computes nothing, so with stamp() the rows would be written twice.
  const Column* time = as_of_ || rules_.dated_at_previous_run
                           ? nullptr
                           : find_column(state_.columns, state_.journal.changed_at);
  const bool stamps_here =
      time != nullptr && (time->type.is(Kind::Timestamp) || time->type.is(Kind::TimestampTz));
  if (stamps_here)
    rows = with_instants(std::move(rows), *time, "_at", kBeginning, work_.orders.now);
  const std::int64_t count = work_.db.ingest(
      journal_target(work_),
      fmt::format("{}{}, _seq, {}, CASE WHEN {} THEN {} ELSE {} END, {}, {}, NULL, NULL",
                  state_.is_bag() ? "_seq, " : "", sql::list(names_of(state_.visible_columns())),
                  work_.orders.run, marked(), kDelete, kInsert, stamps_here ? "_at" : stamp(),
                  sql::literal(work_.orders.now)),
      *rows);
  if (!key_is_certain && !state_.is_bag()) {
    refuse_bad_keys(work_.rows(bad_keys(journal_.table(), state_.key)), state_.key);
  }
  require_stamps(journal_.table());
  state_.head += count;
  state_.rows =
      deleted_when_
          ? work_.value(fmt::format("SELECT count(*) FROM {} r", journal_.live())).integer()
          : count;
  work_.counts.added += state_.rows;
  list_differences(work_, {.before = fmt::format("(SELECT * FROM {} LIMIT 0)", journal_.table()),
                           .after = journal_.live(),
                           .identity = state_.key,
                           .label = state_.key,
                           .columns = names_of(state_.visible_columns())});
}

/// Gives each of a bag's `rows` the number of a held row that equals it in the columns `by`, for
/// as long as there are such rows, and otherwise a new number.
std::string FeedStore::number_rows(const std::string& rows, const Names& by,
                                   const std::string& among) const {
  if (among == "FALSE") {
    return fmt::format("SELECT {} + row_number() OVER () AS _row, {} FROM {} r", state_.head,
                       sql::list(names_of(state_.visible_columns())), rows);
  }
  return fmt::format(R"(
    SELECT coalesce(h._row, {head} + row_number() OVER (PARTITION BY h._row IS NULL)) AS _row, {values}
    FROM (SELECT *, row_number() OVER ({twins}) AS __twin FROM {rows} t) r
    LEFT JOIN (SELECT *, row_number() OVER ({twins} ORDER BY _absent NULLS FIRST, _row) AS __twin
               FROM {live} l WHERE {among}) h ON {alike} AND r.__twin = h.__twin)",
                     "head"_a = state_.head,
                     "values"_a = sql::list(names_of(state_.visible_columns()), "r.{0}"),
                     "twins"_a = by.empty() ? "" : "PARTITION BY " + sql::list(by), "rows"_a = rows,
                     "live"_a = journal_.live(), "among"_a = among,
                     "alike"_a = work_.dialect.alike(pick(state_.columns, by), "r", "h"));
}

// These two give the step's columns, `_change`, `_at`, `_absent` and `_until`, and the `__replaces`
// and `__was_live` of the key's latest change. A NULL `_change` only corrects that one's `_absent`.

std::string FeedStore::present_changes(const Temp& rows, const Delivery& delivery) const {
  // An outer join would unpack every held row, however few of them match.
  const Scope scope = rows.is_few() ? Scope(rows, state_.key) : Scope{};
  return fmt::format(
      R"(
    SELECT * FROM (
      SELECT {columns},
             CASE WHEN r.__deferred THEN NULL
                  WHEN r.__marked THEN CASE WHEN h._change = {delete} THEN NULL ELSE {delete} END
                  WHEN h._change IS NULL OR h._change = {delete} THEN {insert}
                  WHEN {differ} THEN {update} END AS _change,
             CASE WHEN r.__stamp <= h._at THEN {now} ELSE r.__stamp END AS _at,
             CAST(NULL AS BOOLEAN) AS _absent, CAST(NULL AS BIGINT) AS _until, h._seq AS __replaces,
             h._change < {delete} AS __was_live, h._absent AS __was_absent
      FROM (SELECT *, {deferred} AS __deferred, {marked} AS __marked, {stamp} AS __stamp
            FROM {rows} AS {name}) r
      LEFT JOIN {latest} h ON {same_key}) c
    WHERE _change IS NOT NULL OR __was_absent)",
      "columns"_a = sql::list(names_of(state_.columns), "r.{0}"), "delete"_a = +kDelete,
      "insert"_a = +kInsert, "update"_a = +kUpdate,
      "differ"_a = differ(state_.columns, "r.{0}", "h.{0}"),
      "now"_a = sql::literal(work_.orders.now), "deferred"_a = delivery.deferred,
      "marked"_a = marked() + " OR " + (state_.is_bag() ? "FALSE" : delivery.deleted),
      "stamp"_a = stamp(), "rows"_a = rows.name, "name"_a = sql::quote(work_.name()),
      "latest"_a = scope.of(journal_.latest()), "same_key"_a = sql::equal(state_.key, "r", "h"));
}

std::string FeedStore::absent_changes(const std::string& rows, const std::string& covers) const {
  const std::string deletes =
      rules_.deletes == ChangeRules::Deletes::Keep ? "FALSE" : fmt::format("_change < {}", kDelete);
  // Found by their keys first, so that the other columns are unpacked for these rows alone.
  const Scope absent(
      work_.temp(fmt::format("SELECT {} FROM {} h WHERE {} AND (_absent IS NULL OR {}) "
                             "AND NOT EXISTS (SELECT 1 FROM {} r WHERE {})",
                             sql::list(state_.key), journal_.latest(), covers, deletes, rows,
                             sql::equal(state_.key, "r", "h"))),
      state_.key);
  if (absent.is_empty()) return {};
  return fmt::format(
      " UNION ALL SELECT {0}, CASE WHEN {1} THEN {2} END, {3}, TRUE, NULL, _seq, _change < {2}, "
      "_absent "
      "FROM {4} h",
      sql::list(names_of(state_.columns)), deletes, kDelete,
      fmt::format("CASE WHEN _at < {0} THEN {0} ELSE {1} END",
                  sql::literal(as_of_.value_or(work_.orders.now)), sql::literal(work_.orders.now)),
      absent.of(journal_.latest()));
}

void FeedStore::merge(const Delivery& delivery) {
  if (delivery.rows.rows == 0 && !delivery.covers) return;
  if (!journal_.empty()) journal_.prepare_search(work_.db);
  Temp rows = without_forgotten(work_, delivery.rows);
  if (state_.is_bag()) {
    const std::string taken =
        fmt::format("(SELECT * FROM {} r WHERE NOT {})", rows.probe, delivery.deferred);
    rows = work_.temp(
        number_rows(taken, names_of(state_.visible_columns()), delivery.covers.value_or("FALSE")));
  } else if (!delivery.key_is_certain) {
    refuse_bad_keys(work_.rows(bad_keys(rows.name, state_.key)), state_.key);
  }
  require_stamps(rows.name);
  std::string query = present_changes(rows, delivery);
  if (delivery.covers && delivery.may_delete) query += absent_changes(rows.name, *delivery.covers);
  const Temp changes = work_.temp(query);
  // With one change for each key, their order is a nicety that is not worth a large sort.
  deleted_ += apply(changes, changes.is_few() ? state_.key : Names{}).deleted;
}

void FeedStore::replay(const Temp& events, bool truncates) {
  if (events.rows == 0) return;
  if (!journal_.empty()) journal_.prepare_search(work_.db);
  const bool stamped = rules_.dated_at_previous_run || rules_.changed_at;
  const Temp changes =
      replayed_changes(work_, {.events = without_forgotten(work_, events),
                               .truncates = truncates,
                               .keeps_vanished = rules_.deletes == ChangeRules::Deletes::Keep,
                               .marked = deleted_when_ ? std::optional(marked()) : std::nullopt,
                               .stamp = stamped ? std::optional(stamp()) : std::nullopt});
  const std::int64_t head = state_.head;
  if (apply(changes, state_.key + Names{"__n"}).deleted > 0) {
    deleted_ +=
        work_.value(fmt::format("SELECT count(*) FROM {} WHERE __lost", changes.name)).integer();
  }
  // A bag's new rows were numbered by their events, and later ones must be numbered beyond them.
  if (state_.is_bag() && state_.head > head)
    state_.head = std::max(state_.head, head + events.rows);
}

Counts FeedStore::apply(const Temp& changes, const Names& order) {
  if (changes.rows == 0) return {};
  const Row tally = work_.rows(fmt::format(
      R"(SELECT count(*) FILTER (WHERE _change = {}), count(*) FILTER (WHERE _change = {}),
                count(*) FILTER (WHERE _change = {} AND __was_live),
                count(__replaces) FILTER (WHERE _change IS NOT NULL), count(_change), count(_until)
         FROM {})",
      kInsert, kUpdate, kDelete, changes.name))[0];
  const Counts counts{
      .added = tally[0].integer(), .changed = tally[1].integer(), .deleted = tally[2].integer()};
  const auto update_latest = [&](const std::string& assignment, const char* which) {
    work_.db.execute(
        fmt::format("UPDATE {} j SET {} FROM {} c WHERE j._seq = c.__replaces AND c._change {}",
                    journal_.table(), assignment, changes.name, which));
  };
  list_differences(
      work_, {.before = fmt::format("(SELECT j.* FROM {} j JOIN {} c ON j._seq = c.__replaces "
                                    "WHERE c._change IS NOT NULL)",
                                    journal_.live(), changes.name),
              .after = fmt::format("(SELECT * FROM {} WHERE _change < {} AND _until IS NULL)",
                                   changes.name, kDelete),
              .identity = state_.key,
              .label = state_.key,
              .columns = names_of(state_.visible_columns())});

  if (tally[4].integer() < changes.rows) update_latest("_absent = c._absent", "IS NULL");
  if (tally[3].integer() > 0) {
    update_latest(fmt::format("_until = {}", next_position(work_)), "IS NOT NULL");
  }
  state_.journal.superseded |= tally[3].integer() + tally[5].integer() > 0;
  if (tally[4].integer() > 0) {
    append_changes(work_, fmt::format("(SELECT * FROM {} WHERE _change IS NOT NULL)", changes.name),
                   sql::list(order));
  }
  state_.rows += counts.added - counts.deleted;
  work_.counts += counts;
  return counts;
}

Names FeedStore::unfilled() const {
  Names names;
  for (const Column& column : state_.columns) {
    if (state_.journal.unfilled.contains(column.name)) names.push_back(column.name);
  }
  return names;
}

void FeedStore::backfill(const Temp& read, bool more_to_come) {
  const Temp rows = without_forgotten(work_, read);
  const Names columns = unfilled();
  Names assignments;
  for (const std::string& column : columns) {
    assignments.push_back(fmt::format("{0} = CASE WHEN j._seq > {1} THEN r.{0} ELSE j.{0} END",
                                      sql::quote(column), state_.journal.unfilled.at(column)));
    if (!more_to_come) state_.journal.unfilled.erase(column);
  }
  const Names known = without(names_of(state_.visible_columns()), columns);
  const std::int64_t filled = work_.db.execute(
      fmt::format("UPDATE {} j SET {} FROM {} r WHERE {}", journal_.table(), join(assignments),
                  state_.is_bag() ? "(" + number_rows(rows.name, known, "TRUE") + ")" : rows.name,
                  sql::equal(state_.key, "j", "r")));
  if (filled > 0) state_.reset_followers();
}

void FeedStore::guard_deletes() {
  constexpr std::int64_t kFewRows = 100;
  const std::int64_t before = std::exchange(rows_before_, state_.rows);
  const std::int64_t deleted = std::exchange(deleted_, 0);
  const bool emptied = deleted > 0 && state_.rows == 0;
  const bool mostly_gone = before >= kFewRows && deleted * 2 > before;
  if (work_.orders.allow_deletes || (!emptied && !mostly_gone)) return;
  throw Error(Fault::Data,
              fmt::format("this would delete {} of its {} rows{}", deleted, before,
                          emptied ? " and leave it empty" : ""),
              "If the source is right, run again with --allow-deletes. Nothing was changed.");
}

}  // namespace tidemark
