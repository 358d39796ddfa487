#include "model/feed_shape.h"

#include <fmt/format.h>

#include "model/journal.h"
#include "model/keys.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

using namespace fmt::literals;

Columns stored_columns(const State& state) { return state.columns + state.journal.retired; }

bool survives_as(Work& work, const Column& stored, const Type& type) {
  const std::string name = sql::quote(stored.name);
  return work
      .rows(fmt::format("SELECT 1 FROM {} WHERE {} IS DISTINCT FROM {} LIMIT 1",
                        private_table(work.name(), "changes"), name,
                        work.dialect.try_cast(work.dialect.try_cast(name, type), stored.type)))
      .empty();
}

/// The value that a stored row has for `column`.
std::string converted(const Work& work, const State& old, const Column& column) {
  if (column.name == kRowNumber && !old.is_bag()) {
    return fmt::format("min(_seq) OVER (PARTITION BY {})", sql::list(old.key));
  }
  const Columns stored = stored_columns(old);
  const Column* before = find_column(stored, column.name);
  if (before == nullptr) return work.cast("NULL", column.type);
  const std::string name = sql::quote(before->name);
  if (before->type.is_time() && column.type.is(Kind::TimestampTz)) {
    return work.dialect.instant(name, *before, DayEdge::Start);
  }
  if (before->type.is(Kind::Boolean) && column.type.is_integer())
    return work.cast(work.cast(name, {.kind = Kind::Integer}), column.type);
  return work.cast(name, column.type);
}

/// Chains the changes anew by another key. Those that lack it stay, but in no chain.
std::string rechained(const Work& work, const std::string& changes) {
  const State& state = work.state;
  return fmt::format(
      R"(
    SELECT {columns}, _seq, _run, _change,
           CASE WHEN {keyed} THEN max(_at) OVER w ELSE _at END AS _at, _captured,
           CASE WHEN NOT {keyed} OR _change = {withdrawn} OR lead(_seq) OVER w IS NOT NULL
                THEN coalesce(_until, {position}) END AS _until, _absent
    FROM ({changes}) c
    WINDOW w AS (PARTITION BY {key} ORDER BY _change <> {withdrawn}, _run, _change <> {delete}, _seq)
    ORDER BY _seq)",
      "columns"_a = sql::list(names_of(stored_columns(state))),
      "keyed"_a = sql::all(state.key, "{0} IS NOT NULL"), "withdrawn"_a = +kWithdrawn,
      "delete"_a = +kDelete, "position"_a = state.head, "changes"_a = changes,
      "key"_a = sql::list(state.key));
}

void copy_history(Work& work, const State& old) {
  State& state = work.state;
  const Journal journal(work.name(), state);
  Names values;
  for (const Column& column : stored_columns(state)) {
    values.push_back(converted(work, old, column) + " AS " + sql::quote(column.name));
  }
  const std::string changes = fmt::format("SELECT {}, {} FROM {} ORDER BY _seq", join(values),
                                          sql::list(names_of(journal_columns())), journal.table());
  const bool rekeyed = state.key != old.key && !state.is_bag();
  if (rekeyed) {
    refuse_bad_keys(work.rows(bad_keys(journal.live(), state.key)), state.key,
                    "Those rows are already loaded. Choose another `key`, or first load their "
                    "mended selves with the old one.");
  }
  const Temp copy = work.temp(rekeyed ? rechained(work, changes) : changes);
  create_journal(work);
  work.db.execute(fmt::format("INSERT INTO {} ({}) SELECT * FROM {}", journal.table(),
                              sql::list(names_of(stored_columns(state) + journal_columns())),
                              copy.name));
  state.journal.base = old.journal.base;
  state.journal.superseded = old.journal.superseded || rekeyed;
  state.rows = work.value(fmt::format("SELECT count(*) FROM {} r", journal.live())).integer();
}

}  // namespace

Columns widened_by_history(const State& state, Columns declared) {
  if (state.head == state.journal.base) return declared;
  const Columns stored = stored_columns(state);
  for (Column& column : declared) {
    if (const Column* held = find_column(stored, column.name)) {
      column.name = held->name;
      column.type = wider(held->type, column.type);
    }
  }
  return declared;
}

Columns fit_to_history(Work& work, const Columns& declared) {
  Columns columns = widened_by_history(work.state, declared);
  for (std::size_t i = 0; i < columns.size() && work.edited(); ++i) {
    const Type& narrow = declared[i].type;
    if (columns[i].type != narrow &&
        survives_as(work, pick(stored_columns(work.state), {columns[i].name}).front(), narrow)) {
      columns[i].type = narrow;
    }
  }
  return columns;
}

Names casts(const Work& work, const Columns& columns) {
  Names items;
  for (const Column& column : columns) {
    items.push_back(fmt::format("{} AS {}", work.cast(sql::quote(column.name), column.type),
                                sql::quote(column.name)));
  }
  return items;
}

void reshape_journal(Work& work, const Columns& columns, const Names& key) {
  State& state = work.state;
  const State old = state;
  const Column row_number{.name = std::string(kRowNumber), .type = {.kind = Kind::BigInt}};
  require_distinct(names_of(columns) + Names{row_number.name}, work.step.name);
  state.columns = key.empty() ? Columns{row_number} + columns : columns;
  state.key = key.empty() ? Names{row_number.name} : key;
  if (Journal(work.name(), old).empty()) {
    // Even with the same shape: a first read that failed may have left rows behind.
    if (state.columns == old.columns && state.key == old.key) {
      work.db.execute("DELETE FROM " + private_table(work.name(), "changes"));
    } else {
      create_journal(work);
    }
    return;
  }
  if (state.columns == old.columns && state.key == old.key) return;

  const Columns stored = old.visible_columns() + old.journal.retired;
  state.journal.retired.clear();
  for (const Column& column : stored) {
    if (find_column(columns, column.name) != nullptr) continue;
    state.journal.retired.push_back(column);
    state.journal.unfilled.try_emplace(column.name, old.head);
  }
  for (const Column& column : columns) {
    if (find_column(stored, column.name) != nullptr) continue;
    if (contains(key, column.name)) {
      throw work.step.name.error(
          fmt::format("the history of {} lacks '{}', which is now part of its key", work.name(),
                      column.name),
          "If the column was renamed, say so with `rename`. If it is new, run once with the old "
          "`key`, and then change that.");
    }
    state.journal.unfilled[column.name] = 0;
  }
  copy_history(work, old);
}

}  // namespace tidemark
