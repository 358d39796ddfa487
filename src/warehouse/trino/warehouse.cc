#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <random>
#include <ranges>

#include "base/interrupt.h"
#include "sql/sql.h"
#include "warehouse/duckdb/unload.h"
#include "warehouse/systems.h"
#include "warehouse/trino/commit.h"
#include "warehouse/trino/dialect.h"
#include "warehouse/trino/editor.h"
#include "warehouse/trino/lease.h"
#include "warehouse/trino/tidy.h"

namespace tidemark::trino {
namespace {

constexpr std::string_view kPrivate = kOwnSchemas.front();

std::string new_token() {
  std::random_device random;
  return fmt::format("tidemark_{:08x}{:08x}", random(), random());
}

/// A transaction is an overlay until it commits. See editor.h and commit.h.
class TrinoWarehouse final : public Warehouse {
 public:
  TrinoWarehouse(const Project& project, Access access, Progress& progress)
      : access_(access),
        progress_(progress),
        address_(read_address(project)),
        dialect_(make_dialect(project.zone)),
        client_(address_, project.zone, token_) {
    if (access >= Access::Scratch) catalog_.pretend_to_be_empty();
    if (access == Access::Read || access == Access::Shapes) return;
    Lease& lease = lease_.emplace(client_, catalog_, address_, token_, progress);
    try {
      if (access == Access::Write) take_up();
    } catch (...) {
      quietly([&] { lease.release(); });
      throw;
    }
  }

  ~TrinoWarehouse() override {
    // A statement may still be under way then. Whoever takes the lease over sees to that.
    if (!lease_ || is_in_doubt_) return;
    Lease& lease = *lease_;
    quietly([&] { scratch_.clear(); });
    quietly([&] { lease.release(); });
    if (commits_ == 0 && lease.made_the_schema())
      quietly([&] { client_.execute(fmt::format("DROP SCHEMA {}", kPrivate)); });
  }

  [[nodiscard]] const Dialect& dialect() const override { return *dialect_; }

  std::int64_t execute(const std::string& sql) override {
    const Statement statement(sql);
    if (statement.verb != Statement::Verb::CreateSchema) return editor_.execute(statement);
    if (access_ != Access::Write) return 0;
    // The lease has made the private one. The default one is made in its place.
    const bool is_private = statement.target.name == kPrivate;
    if (is_private)
      editor_.execute(Statement(fmt::format("CREATE VIEW {} AS SELECT 1 AS home", home().sql())));
    return client_.execute("CREATE SCHEMA IF NOT EXISTS " +
                           sql::quote(is_private ? address_.schema : statement.target.name));
  }

  void execute_uncounted(const std::string& sql) override {
    editor_.execute(Statement(sql), false);
  }

  Stream query(const std::string& select) override {
    throw_if_interrupted();
    if (access_ != Access::Read) return client_.query(translated(select));
    const sql::Tokens tokens(select);
    if (tokens.find(";") + 1 < tokens.size())
      throw InvalidSql("only one statement can be run at a time");
    const bool explains = tokens[0].is("EXPLAIN") && !tokens[1].is("ANALYZE");
    if (!explains && !tokens[0].is_one_of("select with values table show describe ("))
      throw InvalidSql("the warehouse is read-only here: only a query can be run");
    return client_.query(respelled(tokens.spelled(0, tokens.find(";")), catalog_));
  }

  Columns describe(const std::string& select) override {
    return client_.describe(translated(select));
  }

  std::int64_t ingest(const std::string& into, const std::string& values,
                      RowStream& rows) override {
    return editor_.ingest(Statement("INSERT INTO " + into), values, rows);
  }

  void unload(const std::string& rows, const Unloading& how,
              const std::filesystem::path& path) override {
    const Stream found =
        query(fmt::format("SELECT {} FROM {} r", sql::list(names_of(how.columns)), rows));
    duckdb::unload_stream(*found, how, path);
  }

  Names tables(const std::string& schema) override {
    const std::string wanted = catalog_.locate({.schema = schema}).schema;
    Names names;
    for (const auto& [table, entry] : catalog_.entries()) {
      if (table.schema == wanted && !editor_.overlay.changes.contains(table))
        names.push_back(table.name);
    }
    for (const auto& [table, change] : editor_.overlay.changes) {
      if (table.schema == wanted && !std::holds_alternative<Overlay::Dropped>(change))
        names.push_back(table.name);
    }
    return names;
  }

  void arrange_by_time(const std::string& table, const std::string& column) override {
    times_[catalog_.locate(TableName::at(sql::Tokens(table), 0))] = column;
  }

  void begin() override {
    if (!is_in_doubt_) return;
    throw Error(Fault::Warehouse, "a commit to the warehouse was cut short",
                "Run again, which finishes it.");
  }

  [[nodiscard]] bool prefers_to_stay_idle() const override {
    return editor_.overlay.changes.empty();
  }

  void commit() override {
    if (access_ != Access::Write) {
      committed_ = editor_.overlay;
      return;
    }
    const std::vector<Write> writes = all_writes();
    if (!writes.empty() && lease_) {
      lease_->confirm();
      ++commits_;
    }
    is_in_doubt_ = true;
    trino::commit(client_, catalog_, writes);
    is_in_doubt_ = false;
    note_what_stands();
    rollback();
  }

  void rollback() noexcept override {
    editor_.overlay = committed_;
    times_.clear();
    if (access_ == Access::Write && !is_in_doubt_) quietly([&] { scratch_.clear(); });
  }

  void tidy_up(std::int64_t run) override {
    if (run % address_.tidy_after == 0 || commits_ >= address_.tidy_after)
      quietly([&] { tidy(client_, catalog_, address_, progress_); });
  }

 private:
  /// For cleaning up, whose failure harms no row.
  void quietly(const std::function<void()>& action) noexcept {
    try {
      action();
    } catch (const std::exception& error) {
      if (!interruption().stop_requested())
        progress_.notice(fmt::format("could not clean up in the warehouse: {}", error.what()));
    }
  }

  /// A view whose name tells which schema has the star.
  [[nodiscard]] TableName home() const {
    return catalog_.locate({.schema = std::string(kPrivate), .name = "home_" + address_.schema});
  }

  void take_up() {
    const bool finished = finish_commit(client_, catalog_);
    if (finished || (lease_ && lease_->was_taken_over()) || scratch_.has_leftovers())
      quietly([&] { scratch_.sweep(); });
    const auto& entries = catalog_.entries();
    if (entries.contains({.schema = std::string(kPrivate), .name = "format"}) &&
        !entries.contains(home())) {
      throw Error(Fault::Warehouse,
                  fmt::format("the catalog {} holds a warehouse whose schema is not {}",
                              address_.catalog, address_.schema),
                  "Name that schema in the URL, or give this project a catalog of its own.");
    }
  }

  std::string translated(const std::string& query) {
    return translate(query, editor_.overlay, catalog_).sql;
  }

  /// By month, unless one statement would then write to more partitions than Trino allows.
  std::string partitioning(const TableName& table, const Draft& draft) {
    constexpr std::int64_t kMostPartitions = 90;
    if (!times_.contains(table)) return {};
    const std::string time = sql::quote(fold_case(times_.at(table)));
    const Row spread = client_
                           .rows(fmt::format("SELECT count(*), count(DISTINCT y) FROM (SELECT "
                                             "DISTINCT year({0}) AS y, month({0}) FROM {1})",
                                             time, draft.rows()))
                           .at(0);
    if (spread[1].integer() > kMostPartitions) return {};
    const char* period = spread[0].integer() > kMostPartitions ? "year" : "month";
    return fmt::format("WITH (partitioning = ARRAY[{}])",
                       sql::literal(fmt::format("{}({})", period, time)));
  }

  /// A name that the catalog refuses must fail before the commit is noted.
  void try_out(const TableName& table) {
    const bool is_plain = std::ranges::all_of(
        table.name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    if (is_plain || catalog_.entries().contains(table)) return;
    const std::string trial = catalog_.private_name(token_ + table.name);
    client_.execute(fmt::format("CREATE VIEW {} AS SELECT 1 AS one", trial));
    client_.execute("DROP VIEW " + trial);
  }

  Write write_for(const TableName& table, const Overlay::Change& change) {
    const std::string name = catalog_.qualified(table);
    std::string statement;
    try_out(table);
    if (const auto* draft = std::get_if<Draft>(&change)) {
      if (!draft->is_new()) {
        return {.statement = draft->statement(),
                .repeatable = draft->repeatable_statement(),
                .only_records =
                    table.schema == kPrivate && contains({"runs", "steps", "tasks"}, table.name)};
      }
      statement = fmt::format("CREATE OR REPLACE TABLE {} {} AS SELECT * FROM {}", name,
                              partitioning(table, *draft), draft->rows());
    } else if (const auto* view = std::get_if<Overlay::View>(&change)) {
      statement = fmt::format("CREATE OR REPLACE VIEW {} AS {}", name,
                              respelled(view->definition, catalog_));
    } else {
      statement = fmt::format("DROP {} IF EXISTS {}",
                              catalog_.entries().at(table).is_view ? "VIEW" : "TABLE", name);
    }
    return {.statement = statement, .repeatable = statement};
  }

  /// Rows come before the views over them, and before the ledger that tells of them.
  std::vector<Write> all_writes() {
    std::multimap<int, Write> ranked;
    for (const auto& [table, change] : editor_.overlay.changes) {
      const Write write = write_for(table, change);
      const int rank = std::holds_alternative<Overlay::View>(change) ? 1 : 0;
      ranked.emplace(write.only_records ? 2 : rank, write);
    }
    return {std::from_range, ranked | std::views::values};
  }

  void note_what_stands() {
    for (const auto& [table, change] : editor_.overlay.changes) {
      catalog_.entries().erase(table);
      if (const auto* draft = std::get_if<Draft>(&change)) {
        catalog_.entries()[table] = {.columns = draft->columns()};
      } else if (const auto* view = std::get_if<Overlay::View>(&change)) {
        catalog_.entries()[table] = {.is_view = true, .definition = view->definition};
      }
    }
  }

  Access access_;
  Progress& progress_;
  Address address_;
  std::unique_ptr<Dialect> dialect_;
  std::string token_ = new_token();
  Client client_;
  Catalog catalog_{client_, address_};
  Scratch scratch_{client_, catalog_, *dialect_, address_, token_};
  Editor editor_{client_, catalog_, scratch_, *dialect_, access_ != Access::Shapes};
  std::optional<Lease> lease_;
  Overlay committed_;  // All that a scratch warehouse has.
  std::map<TableName, std::string, Catalog::Order> times_;
  std::int64_t commits_ = 0;
  bool is_in_doubt_ = false;
};

}  // namespace

std::unique_ptr<Warehouse> open_warehouse(const Project& project, Access access,
                                          Progress& progress) {
  return std::make_unique<TrinoWarehouse>(project, access, progress);
}

bool warehouse_exists(const Project& project) {
  return !Client(read_address(project), project.zone, "tidemark")
              .rows(fmt::format("SELECT 1 FROM information_schema.tables "
                                "WHERE table_schema = '{}' AND table_name = 'tasks'",
                                kPrivate))
              .empty();
}

}  // namespace tidemark::trino
