#include "warehouse/duckdb/files.h"

#include <fmt/format.h>

#include "rows/cells.h"
#include "sql/sql.h"
#include "warehouse/duckdb/session.h"

namespace tidemark::duckdb {
namespace {

namespace fs = std::filesystem;

/// An empty schema of this name marks a published copy.
constexpr std::string_view kMark = "published_by_tidemark";

fs::path beside(const fs::path& file, std::string_view suffix) {
  return file.string().append(suffix);
}

/// An empty file, attached as `draft`.
fs::path attach_draft(auto& db, const fs::path& file) {
  const fs::path draft = beside(fs::absolute(file), ".new");
  fs::create_directories(draft.parent_path());
  fs::remove(draft);
  fs::remove(beside(draft, ".wal"));
  db.execute(fmt::format("ATTACH {} AS draft (TYPE duckdb)", sql::literal(draft.string())));
  return draft;
}

void replace(const fs::path& file, const fs::path& draft) {
  if (fs::exists(file)) fs::permissions(draft, fs::status(file).permissions());
  fs::remove(beside(file, ".wal"));
  fs::rename(draft, file);
}

/// `rows_of` gives what may follow FROM for each table.
void write_copy(auto& db, const Names& tables, const fs::path& file, const auto& rows_of) {
  const fs::path draft = attach_draft(db, file);
  db.execute(fmt::format("CREATE SCHEMA draft.{}", kMark));
  for (const std::string& table : tables) {
    db.execute(fmt::format("CREATE TABLE draft.main.{} AS SELECT * FROM {}", sql::quote(table),
                           rows_of(table)));
  }
  db.execute("CHECKPOINT draft; DETACH draft");
  replace(file, draft);
}

}  // namespace

void require_replaceable(const fs::path& file) {
  if (!fs::exists(file)) return;
  try {
    Session session;
    session.execute(fmt::format("ATTACH {} AS copy (TYPE duckdb, READ_ONLY); USE copy.{}",
                                sql::literal(file.string()), kMark));
  } catch (const Error& error) {
    if (error.fault() == Fault::Interrupted) throw;
    throw Error(
        Fault::Warehouse,
        fmt::format("{} is there already, and is not known to be a published copy", file.string()),
        "Remove it, or give `publish` another file.");
  }
}

void publish(Warehouse& db, const Project& project, const Names& tables, const fs::path& file) {
  if (project.warehouse.system == WarehouseSpec::System::DuckDb) {
    return write_copy(db, tables, file, [](const std::string& table) { return sql::quote(table); });
  }
  Session session;
  const fs::path passage = beside(file, ".parquet");
  write_copy(session, tables, file, [&](const std::string& table) {
    db.unload(sql::quote(table), {.columns = db.describe("SELECT * FROM " + sql::quote(table))},
              passage);
    return fmt::format("read_parquet({})", sql::literal(passage.string()));
  });
  fs::remove(passage);
}

void compact(Warehouse& db, const Project& project, const std::string& statement) {
  const fs::path file = fs::canonical(project.warehouse.location);
  db.execute("CHECKPOINT warehouse");
  const fs::path draft = attach_draft(db, file);
  db.execute("COPY FROM DATABASE warehouse TO draft; USE draft");
  if (!statement.empty()) db.execute(statement);
  db.execute("CHECKPOINT draft");
  // Both stay locked until the old one has let go of the name of its log.
  replace(file, draft);
  db.execute("DETACH warehouse");
}

}  // namespace tidemark::duckdb
