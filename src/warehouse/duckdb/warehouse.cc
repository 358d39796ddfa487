#include <dirent.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "base/interrupt.h"
#include "rows/cells.h"
#include "sql/sql.h"
#include "warehouse/duckdb/dialect.h"
#include "warehouse/duckdb/session.h"
#include "warehouse/duckdb/unload.h"
#include "warehouse/systems.h"

namespace tidemark {
namespace {

namespace fs = std::filesystem;

/// The file is attached under a fixed name, since its own could be mistaken for a schema's.
class DuckWarehouse final : public Warehouse {
 public:
  DuckWarehouse(const Project& project, Access access, Progress& progress)
      : file_(fs::absolute(project.warehouse.location)),
        dialect_(duckdb::make_dialect(project.zone)) {
    configure(project);
    if (access >= Access::Scratch) return;
    if (access == Access::Write) create_if_missing();
    wait_for_turn(file_.string(), progress, [&] { return try_to_attach(access); });
    if (access == Access::Read) {
      session_.execute("SET enable_external_access = false; SET lock_configuration = true");
    }
  }

  DuckWarehouse(const std::shared_ptr<Dialect>& dialect, const duckdb::Session& beside)
      : dialect_(dialect), session_(beside.sibling()) {
    session_.execute("USE warehouse");
  }

  [[nodiscard]] const Dialect& dialect() const override { return *dialect_; }

  [[nodiscard]] std::unique_ptr<Warehouse> sibling() const override {
    return std::make_unique<DuckWarehouse>(dialect_, session_);
  }

  std::int64_t execute(const std::string& statement) override {
    return session_.execute(statement);
  }

  Stream query(const std::string& select) override {
    throw_if_interrupted();
    if (select.contains(';') && session_.count_statements(select) > 1) {
      throw InvalidSql("only one statement can be run at a time");
    }
    return session_.query(select);
  }

  Columns describe(const std::string& select) override {
    Columns columns;
    for (const Row& row : to_rows(*query("DESCRIBE " + select), Zone{})) {
      columns.push_back({.name = row[0].text, .type = Type::parse(row[1].text)});
    }
    return columns;
  }

  std::int64_t ingest(const std::string& into, const std::string& values,
                      RowStream& rows) override {
    return session_.execute_over(rows, [&](const std::string& incoming) {
      return fmt::format("INSERT INTO {} SELECT {} FROM {}", into, values, incoming);
    });
  }

  void unload(const std::string& rows, const Unloading& how, const fs::path& path) override {
    execute(duckdb::unload_statement(*dialect_, rows, how, path));
  }

  Names tables(const std::string& schema) override {
    const std::string where =
        fmt::format("WHERE database_name = current_database() AND schema_name = {}",
                    sql::literal(schema.empty() ? "main" : schema));
    Names names;
    for (const Row& row :
         to_rows(*query(fmt::format("SELECT table_name FROM duckdb_tables() {0} UNION ALL "
                                    "SELECT view_name FROM duckdb_views() {0} AND NOT internal",
                                    where)),
                 Zone{})) {
      names.push_back(row[0].text);
    }
    return names;
  }

  void expect(const std::string& table, const Outlook& outlook) override {
    Names definitions;
    for (const Row& row : to_rows(*query("DESCRIBE " + table), Zone{})) {
      const std::string& name = row[0].text;
      std::string& definition = definitions.emplace_back(sql::quote(name) + " " + row[1].text);
      if (contains(outlook.steady, name)) definition += " USING COMPRESSION rle";
      if (contains(outlook.distinct, name) && row[1].text == "VARCHAR")
        definition += " USING COMPRESSION fsst";
    }
    execute(fmt::format("CREATE OR REPLACE TABLE {} ({})", table, join(definitions)));
  }

  void begin() override { session_.execute("BEGIN"); }
  void commit() override { session_.execute("COMMIT"); }

  void rollback() noexcept override {
    try {
      session_.execute("ROLLBACK");
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // A failed COMMIT has rolled back already.
    }
  }

 private:
  void configure(const Project& project) {
    // A subquery that two scans share keeps each from skipping blocks by its own filter. A shared
    // expression is lifted out of the TRY that guards it. The rewrite of `row_number() = 1` fails
    // with an internal error over joins.
    session_.execute(
        "SET disabled_optimizers = "
        "'common_subplan,common_subexpressions,top_n_window_elimination'");
    // DuckDB's own default is 80% of the machine's or the container's memory.
    const std::string half =
        "split_part(current_setting('memory_limit'), ' ', 1)::DOUBLE * 50 / 80 || "
        "split_part(current_setting('memory_limit'), ' ', 2)";
    session_.execute(
        fmt::format("SET GLOBAL TimeZone = {}; SET GLOBAL Calendar = 'gregorian'; "
                    "SET temp_directory = {}; SET memory_limit = ({})",
                    sql::literal(project.zone.name()), sql::literal(file_.string() + ".tmp"),
                    project.memory_bytes ? fmt::format("'{}B'", *project.memory_bytes) : half));
  }

  /// A file whose header is half written can never be opened, so it appears by a rename.
  void create_if_missing() {
    if (fs::exists(file_)) return;
    fs::create_directories(file_.parent_path());
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(file_.parent_path().c_str()),
                                                     closedir);
    if (folder) flock(dirfd(folder.get()), LOCK_EX);
    if (fs::exists(file_)) return;
    const std::string draft = file_.string() + ".new";
    fs::remove(draft);
    fs::remove(file_.string() + ".wal");  // That of a deleted warehouse must not be replayed.
    session_.execute(
        fmt::format("ATTACH {} AS draft (TYPE duckdb); DETACH draft", sql::literal(draft)));
    fs::rename(draft, file_);
  }

  /// Nothing if it worked, and otherwise who holds the file.
  std::optional<std::string> try_to_attach(Access access) {
    try {
      execute(fmt::format("ATTACH {} AS warehouse (TYPE duckdb{}); USE warehouse",
                          sql::literal(file_.string()),
                          access == Access::Read ? ", READ_ONLY" : ""));
      return std::nullopt;
    } catch (const Error& error) {
      constexpr std::string_view kLead = "Conflicting lock is held in ";
      const std::string message = error.what();
      if (!message.contains(kLead)) throw;
      const std::string holder = message.substr(message.find(kLead) + kLead.size());
      return holder.substr(0, holder.find(". "));
    }
  }

  fs::path file_;
  std::shared_ptr<Dialect> dialect_;
  duckdb::Session session_;
};

}  // namespace

std::unique_ptr<Warehouse> duckdb::open_warehouse(const Project& project, Access access,
                                                  Progress& progress) {
  return std::make_unique<DuckWarehouse>(project, access, progress);
}

}  // namespace tidemark
