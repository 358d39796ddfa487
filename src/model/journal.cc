#include "model/journal.h"

#include <fmt/format.h>

#include <algorithm>

#include "sql/sql.h"

namespace tidemark {

using namespace fmt::literals;

const Columns& journal_columns() {
  static const Columns columns{{.name = "_seq", .type = {.kind = Kind::BigInt}},
                               {.name = "_run", .type = {.kind = Kind::Integer}},
                               {.name = "_change", .type = {.kind = Kind::SmallInt}},
                               {.name = "_at", .type = {.kind = Kind::TimestampTz}},
                               {.name = "_captured", .type = {.kind = Kind::TimestampTz}},
                               {.name = "_until", .type = {.kind = Kind::BigInt}},
                               {.name = "_absent", .type = {.kind = Kind::Boolean}}};
  return columns;
}

Journal::Journal(const std::string& step, const State& state)
    : table_(private_table(step, "changes")), state_(&state) {}

void Journal::prepare_search(Warehouse& db) const {
  for (const Names& columns : {state_->key, Names{"_seq"}, Names{"_until"}})
    db.prepare_search(table_, columns);
}

std::string Journal::latest() const {
  return fmt::format("(SELECT * FROM {} WHERE _until IS NULL)", table_);
}

std::string Journal::live() const {
  return fmt::format("(SELECT * FROM {} WHERE _until IS NULL AND _change < {})", table_, kDelete);
}

std::string Journal::mirror() const {
  return fmt::format("(SELECT * FROM {} r WHERE _absent IS NULL)", latest());
}

std::string Journal::live_since(std::int64_t position) const {
  return fmt::format("(SELECT * FROM {} r WHERE _seq > {})", live(), position);
}

std::string Journal::replaced_since(std::int64_t position) const {
  return fmt::format("(SELECT * FROM {0} WHERE _until > {1} AND _seq <= {1})", table_, position);
}

std::string Journal::touched_since(std::int64_t position) const {
  return fmt::format("(SELECT * FROM {} WHERE _seq > {} UNION ALL SELECT * FROM {} r)", table_,
                     position, replaced_since(position));
}

std::string Journal::changed_since(std::int64_t position) const {
  // Only a table can withdraw a change without adding one.
  if (state_->storage == Storage::Derived) return touched_since(position);
  return fmt::format("(SELECT * FROM {} WHERE _seq > {})", table_, position);
}

std::string Journal::states(const Names& columns, const Scope& scope) const {
  const Names values = without(columns, state_->key);
  if (!state_->journal.superseded) {
    return fmt::format(
        "(SELECT {}, _seq, _at AS __from, {} AS __to, _change = {} AS __gone, TRUE AS __first "
        "FROM {} r)",
        sql::list(state_->key + values), sql::literal(kEnd), kDelete, scope.of(table_));
  }
  const std::string last_live = fmt::format(
      "CASE WHEN _change = {} THEN lag({{0}}, 1, {{0}}) OVER w ELSE {{0}} END AS {{0}}", kDelete);
  return fmt::format(
      R"((
    SELECT * FROM (
      SELECT {key}, {values} _seq, _at AS __from, coalesce(lead(_at) OVER w, {end}) AS __to,
             _change = {delete} AS __gone, _at = first_value(_at) OVER w AS __first
      FROM {changes} r WHERE _change > {withdrawn} AND {keyed}
      WINDOW w AS (PARTITION BY {key} ORDER BY _seq)) s
    WHERE __from < __to))",
      "key"_a = sql::list(state_->key), "values"_a = sql::leading(values, last_live),
      "end"_a = sql::literal(kEnd), "delete"_a = +kDelete, "withdrawn"_a = +kWithdrawn,
      "keyed"_a = sql::all(state_->key, "{0} IS NOT NULL"), "changes"_a = scope.of(table_));
}

void create_journal(Work& work) {
  State& state = work.state;
  for (const Column& column : state.visible_columns()) {
    if (find_column(journal_columns(), column.name) != nullptr) {
      throw work.step.name.error(
          fmt::format("{} cannot have a column named '{}'", work.name(), column.name),
          "tidemark uses that name itself. Rename the column, or leave it out.");
    }
  }
  work.create(private_table(work.name(), "changes"),
              state.columns + state.journal.retired + journal_columns());
  state.reset_followers();
  state.rows = 0;
  state.journal.base = state.head;
  state.journal.superseded = false;
  create_journal_views(work);
}

void create_journal_views(Work& work) {
  const Journal journal(work.name(), work.state);
  const Names columns = names_of(work.state.visible_columns());
  work.db.execute(fmt::format("CREATE OR REPLACE VIEW staging.{} AS SELECT {} FROM {} r",
                              sql::quote(work.name()), sql::list(columns), journal.live()));
  work.db.execute(fmt::format(
      "CREATE OR REPLACE VIEW changes.{} AS SELECT {}, _at, "
      "CASE _change WHEN {} THEN 'insert' WHEN {} THEN 'update' ELSE 'delete' END AS _change, _run "
      "FROM {} WHERE _change > {}",
      sql::quote(work.name()), sql::list(columns + names_of(work.state.journal.retired)), kInsert,
      kUpdate, journal.table(), kWithdrawn));
}

std::int64_t next_position(const Work& work) { return work.state.head + 1; }

std::string journal_target(const Work& work) {
  return fmt::format("{} ({})", private_table(work.name(), "changes"),
                     sql::list(names_of(work.state.columns + journal_columns())));
}

void append_changes(Work& work, const std::string& changes, const std::string& order) {
  const std::int64_t appended = work.db.execute(
      fmt::format("INSERT INTO {} SELECT {}, {} + row_number() OVER ({}), {}, _change, _at, {}, "
                  "_until, _absent FROM {} c",
                  journal_target(work), sql::list(names_of(work.state.columns)), work.state.head,
                  order.empty() ? "" : "ORDER BY " + order, work.orders.run,
                  sql::literal(work.orders.now), changes));
  // Withdrawals alone move the position too.
  work.state.head += std::max<std::int64_t>(appended, 1);
}

}  // namespace tidemark
