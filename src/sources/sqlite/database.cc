#include "sources/sqlite/database.h"

#include <fmt/format.h>

#include "base/interrupt.h"

namespace tidemark::sqlite {

std::string_view bytes_of(sqlite3_value* value) {
  const void* data = sqlite3_value_type(value) == SQLITE_BLOB ? sqlite3_value_blob(value)
                                                              : sqlite3_value_text(value);
  return {static_cast<const char*>(data), static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

Database::Database(const SourceSpec& spec, bool writes)
    : name_(spec.name.text), handle_(nullptr, sqlite3_close_v2) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(
      spec.location.c_str(), &opened,
      (writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  if (status != SQLITE_OK) {
    throw Error(Fault::Source,
                fmt::format("cannot open {} for source {}: {}", spec.location, name_,
                            sqlite3_errstr(status)),
                "Check the path, which is relative to the project's folder.");
  }
  constexpr int kWaitForWriterMs = 30'000;
  constexpr int kInstructionsBetweenChecks = 100'000;
  sqlite3_busy_timeout(opened, kWaitForWriterMs);
  sqlite3_progress_handler(
      opened, kInstructionsBetweenChecks,
      [](void*) { return interruption().stop_requested() ? 1 : 0; }, nullptr);
  // Otherwise the quoted name of a column that does not exist would be read as text.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
}

void Database::fail() const {
  throw_if_interrupted();
  throw Error(Fault::Source, fmt::format("source {}: {}", name_, sqlite3_errmsg(handle())),
              "Mend that in the source or in the feed, and run again.");
}

Statement Database::prepare(const std::string& sql) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(handle(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) fail();
  return {prepared, sqlite3_finalize};
}

bool Database::step(const Statement& statement) {
  const int status = sqlite3_step(statement.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) fail();
  return status == SQLITE_ROW;
}

std::vector<Names> Database::query(const std::string& sql) {
  const Statement statement = prepare(sql);
  std::vector<Names> rows;
  while (step(statement)) {
    Names& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement.get()); ++column) {
      row.emplace_back(bytes_of(sqlite3_column_value(statement.get(), column)));
    }
  }
  return rows;
}

}  // namespace tidemark::sqlite
