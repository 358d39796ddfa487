#include "model/forgotten.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/journal.h"
#include "model/rejects.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

std::string keys_of(const std::string& step) { return private_table(step, "forgotten"); }

Columns columns_of(Work& work, const std::string& rows) {
  return work.db.describe(fmt::format("SELECT * FROM {} r", rows));
}

/// The step at the head of the tables that lead to the step at work.
const std::string& feed_of(const Work& work) {
  const Step* step = &work.step;
  if (const auto* dimension = step->as<DimensionSpec>()) step = &work.project.step(dimension->from);
  while (const auto* table = step->as<TableSpec>()) step = &work.project.step(table->from);
  return step->name.text;
}

std::int64_t erase(Work& work, const std::string& table, const std::string& feed,
                   const JournalState& journal) {
  if (journal.forgotten.empty()) return 0;
  const Names present = names_of(columns_of(work, table));
  const Names erased = without(journal.forgotten, without(journal.forgotten, present));
  if (erased.empty() || !without(journal.forgotten_by, present).empty()) return 0;
  return work.db.execute(fmt::format("UPDATE {} j SET {} FROM {} f WHERE {} AND {}", table,
                                     sql::list(erased, "{0} = NULL"), keys_of(feed),
                                     sql::equal(journal.forgotten_by, "j", "f"),
                                     sql::any(erased, "j.{0} IS NOT NULL")));
}

}  // namespace

std::string has_key(const Dialect& dialect, const Columns& key, const Names& values) {
  if (values.size() != key.size()) {
    throw Error(Fault::Usage, fmt::format("the key is ({})", join(names_of(key))),
                "Give one value for each of its columns.");
  }
  Names conditions;
  for (std::size_t i = 0; i < key.size(); ++i) {
    conditions.push_back(sql::quote(key[i].name) + " = " +
                         comparable(dialect, sql::literal(values[i]), {}, key[i].type));
  }
  return "(" + join(conditions, " AND ") + ")";
}

std::int64_t forget_rows(Work& work, const std::string& rows, const Names& personal) {
  JournalState& journal = work.state.journal;
  const std::string keys = keys_of(work.name());
  if (journal.forgotten_by.empty()) {
    journal.forgotten_by = work.state.key;
    work.create(keys, pick(work.state.columns, work.state.key));
  }
  journal.forgotten = journal.forgotten + without(personal, journal.forgotten);
  work.db.execute(fmt::format(
      "INSERT INTO {0} ({1}) SELECT DISTINCT {1} FROM {2} r WHERE NOT EXISTS (SELECT 1 FROM {0} f "
      "WHERE {3})",
      keys, sql::list(journal.forgotten_by), rows, sql::equal(journal.forgotten_by, "r", "f")));
  erase_forgotten_rejects(work);
  work.state.reset_followers();
  return erase_forgotten(work, Journal(work.name(), work.state).table());
}

std::int64_t erase_forgotten(Work& work, const std::string& table) {
  return erase(work, table, work.name(), work.state.journal);
}

void erase_feeds_forgotten(Work& work, const std::string& table) {
  const std::string& feed = feed_of(work);
  erase(work, table, feed, work.input(feed).journal);
}

Temp without_forgotten(Work& work, const Temp& rows) {
  const JournalState& journal = work.state.journal;
  if (journal.forgotten.empty() || rows.rows == 0) return rows;
  Names values;
  for (const Column& column : columns_of(work, rows.name)) {
    values.push_back(
        sql::list({column.name}, contains(journal.forgotten, column.name)
                                     ? "CASE WHEN f.__there IS NULL THEN r.{0} END AS {0}"
                                     : "r.{0}"));
  }
  return work.temp(fmt::format(
      "SELECT {} FROM {} r LEFT JOIN (SELECT *, TRUE AS __there FROM {}) f ON {}", join(values),
      rows.name, keys_of(work.name()), sql::equal(journal.forgotten_by, "r", "f")));
}

void erase_forgotten_rejects(Work& work) {
  const State& state = work.state;
  if (state.journal.forgotten_by != state.key) return;
  work.db.execute(fmt::format(
      R"(UPDATE {} SET "row" = '', reason = 'forgotten' WHERE name = {} AND key IN (SELECT {} FROM {}))",
      kRejectsTable, sql::literal(work.name()),
      work.dialect.json_object(pick(state.columns, state.key)), keys_of(work.name())));
}

std::string lacks_forgotten(const Work& work, const Word& expression) {
  const std::string& feed = feed_of(work);
  const State& state = work.input(feed);
  const auto is_read = [&](const std::string& column) { return expression.mentions(column); };
  if (state.journal.forgotten_by != state.key ||
      std::ranges::none_of(state.journal.forgotten, is_read))
    return "FALSE";
  return fmt::format("({0}) IN (SELECT {0} FROM {1})", sql::list(state.key), keys_of(feed));
}

}  // namespace tidemark
