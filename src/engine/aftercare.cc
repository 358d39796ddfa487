#include "engine/aftercare.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/transaction.h"
#include "sql/sql.h"
#include "warehouse/duckdb/files.h"

namespace tidemark {
namespace {

/// `name` is `published` or `compaction`.
constexpr const char* kNotes = "_tidemark.notes";

void write_note(Warehouse& db, const std::string& name, const std::string& text) {
  db.execute(fmt::format("CREATE TABLE IF NOT EXISTS {} (name VARCHAR, text VARCHAR)", kNotes));
  db.execute(fmt::format("DELETE FROM {} WHERE name = {}", kNotes, sql::literal(name)));
  db.execute(fmt::format("INSERT INTO {} VALUES ({}, {})", kNotes, sql::literal(name),
                         sql::literal(text)));
}

std::string read_note(Warehouse& db, const std::string& name) {
  try {
    const Rows found = to_rows(
        *db.query(fmt::format("SELECT text FROM {} WHERE name = {}", kNotes, sql::literal(name))),
        Zone{});
    return found.empty() ? "" : found[0][0].text;
  } catch (const InvalidSql&) {
    return "";  // No note was ever written.
  }
}

void publish_star(Warehouse& db, const Project& project, const std::filesystem::path& file,
                  const Standings& standings, Progress& progress) {
  Names tables;
  std::string edition;
  for (const Step& step : project.steps) {
    const State* state = standings.find(step.name.text);
    if (state == nullptr || state->has_journal() || state->storage == Storage::Export) continue;
    tables.push_back(step.name.text);
    edition = fingerprint(fmt::format("{} {} {}", edition, step.name.text, state->head));
  }
  const std::string place =
      fingerprint(std::filesystem::proximate(file, project.folder).string()) + " ";
  const std::string published = read_note(db, "published");
  if (std::filesystem::exists(file) && published == place + edition) return;
  progress.step_began("publish");
  if (!published.starts_with(place)) duckdb::require_replaceable(file);
  duckdb::publish(db, project, tables, file);
  probe("publish.replaced");
  Transaction transaction(db);
  write_note(db, "published", place + edition);
  transaction.commit();
  progress.step_ended("published " + file.filename().string(), true);
}

/// Whether some step has yet to take in what was forgotten.
bool lags(const Project& project, const Standings& standings) {
  return std::ranges::any_of(project.steps, [&](const Step& step) {
    const State* state = standings.find(step.name.text);
    if (state == nullptr || state->storage == Storage::Export) return false;
    return std::ranges::any_of(step.inputs, [&](const auto& input) {
      const State* other = standings.find(input);
      return state->definition.empty() || (other != nullptr && state->positions.contains(input) &&
                                           state->positions.at(input) < other->floor);
    });
  });
}

}  // namespace

void request_compaction(Warehouse& db, const Project& project) {
  if (project.warehouse.system == WarehouseSpec::System::DuckDb)
    write_note(db, "compaction", "due");
}

void finish_up(Warehouse& db, const Project& project, const Standings& standings,
               Progress& progress) {
  if (project.publish) publish_star(db, project, *project.publish, standings, progress);
  if (project.warehouse.system != WarehouseSpec::System::DuckDb) return;
  // While a step lags, the file is written once for the others, and again when it has caught up.
  const std::string note = read_note(db, "compaction");
  const bool is_early = lags(project, standings);
  if (note.empty() || (is_early && note == "again")) return;
  probe("compaction.due");
  duckdb::compact(db, project,
                  (is_early ? fmt::format("UPDATE {} SET text = 'again'", kNotes)
                            : fmt::format("DELETE FROM {}", kNotes)) +
                      " WHERE name = 'compaction'");
}

}  // namespace tidemark
