#include "engine/ownership.h"

#include <fmt/format.h>

#include "model/journal.h"
#include "model/rejects.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

Storage storage_of(const Step& step) {
  if (step.as<TableSpec>() != nullptr) return Storage::Derived;
  if (step.as<DimensionSpec>() != nullptr) return Storage::Dimension;
  if (step.as<CalendarSpec>() != nullptr) return Storage::Calendar;
  if (step.as<FactSpec>() != nullptr) return Storage::Fact;
  if (step.as<RollupSpec>() != nullptr) return Storage::Rollup;
  if (step.as<ExportSpec>() != nullptr) return Storage::Export;
  return Storage::Captured;
}

/// The name now stands for another kind of step.
void vacate(Work& work) {
  const State& held = work.state;
  if (held.holds_history()) {
    throw work.step.name.error(fmt::format("the name {} holds {} history", work.name(),
                                           held.has_journal() ? "captured" : "imported"),
                               fmt::format("Give this {} another name.", work.step.kind));
  }
  discard(work);
  work.state = {.head = held.head, .journal = {.base = held.head}};
}

}  // namespace

void discard(Work& work) {
  const std::string name = sql::quote(work.name());
  if (work.state.has_journal()) {
    work.db.execute("DROP VIEW IF EXISTS staging." + name);
    work.db.execute("DROP VIEW IF EXISTS changes." + name);
  } else if (work.state.storage != Storage::Export) {
    work.db.execute("DROP TABLE IF EXISTS " + name);
  }
  for (const std::string& table : private_tables(work.name()))
    work.db.execute("DROP TABLE IF EXISTS " + table);
  work.db.execute(
      fmt::format("DELETE FROM {} WHERE name = {}", kRejectsTable, sql::literal(work.name())));
}

bool Ownership::was_there(Warehouse& db, const std::string& schema, const std::string& table) {
  const std::scoped_lock lock(mutex_);
  if (!tables_.contains(schema)) tables_[schema] = db.tables(schema);
  if (contains(tables_[schema], table)) return true;
  tables_[schema].push_back(table);
  return false;
}

void Ownership::forget() {
  const std::scoped_lock lock(mutex_);
  tables_.clear();
}

void Ownership::claim(Work& work, const State* held) {
  const Storage storage = storage_of(work.step);
  const bool is_same_kind = held != nullptr && held->storage == storage;
  if (held != nullptr && !is_same_kind) vacate(work);
  work.state.storage = storage;
  if (storage == Storage::Export) return;

  const std::string stored = work.dialect.stored_name(work.name());
  const bool journal = work.state.has_journal();
  const bool owned =
      held != nullptr && held->storage != Storage::Export && held->has_journal() == journal;
  for (const std::string& schema : journal ? Names{"staging", "changes"} : Names{""}) {
    const bool there = was_there(work.db, schema, stored);
    if (there && !owned) {
      throw Error(Fault::Warehouse,
                  fmt::format("the warehouse has a table {}{}{} that tidemark did not create",
                              schema, journal ? "." : "", work.name()),
                  "Rename or drop that table, or give the step another name.");
    }
    if (!is_same_kind) continue;
    if (journal && (!there || work.orders.thorough)) create_journal_views(work);
    if (!journal && !there) work.start_over();
  }
}

}  // namespace tidemark
