#include <fmt/format.h>

#include <set>

#include "base/interrupt.h"
#include "sql/sql.h"
#include "warehouse/duckdb/unload.h"
#include "warehouse/postgres/dialect.h"
#include "warehouse/postgres/replacer.h"
#include "warehouse/postgres/rows.h"
#include "warehouse/systems.h"

namespace tidemark::postgres {
namespace {

using Verb = Statement::Verb;

// A run holds the advisory lock whose two numbers spell "tide" and "mark". Its siblings share the
// next one, which keeps other runs out if they outlive the first connection.
constexpr const char* kTryLock = R"(
  SELECT CASE WHEN NOT pg_try_advisory_lock(1953064037, 1835102827) THEN FALSE
              WHEN pg_try_advisory_lock(1953064037, 1835102828)
              THEN pg_advisory_unlock(1953064037, 1835102828)
              ELSE NOT pg_advisory_unlock(1953064037, 1835102827) END)";
constexpr const char* kShareLock = "SELECT pg_advisory_lock_shared(1953064037, 1835102828)";
constexpr const char* kHoldsLock = R"(
  SELECT 1 FROM pg_locks
  WHERE locktype = 'advisory' AND classid = 1953064037 AND objid = 1835102827 AND pid = $1::int)";
constexpr const char* kLockHolder = R"(
  SELECT concat(application_name, ' of ', usename, ' at ' || host(client_addr), ' (server process ', pid, ')')
  FROM pg_locks JOIN pg_stat_activity USING (pid)
  WHERE locktype = 'advisory' AND classid = 1953064037 AND objid IN (1835102827, 1835102828) AND granted
    AND database = datid AND datname = current_database())";

constexpr const char* kTables = R"(
  SELECT relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
  WHERE nspname = $1 AND relkind IN ('r', 'p', 'v', 'm', 'f'))";

constexpr const char* kIndex = R"(
  SELECT 1 FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
  WHERE nspname = $1 AND relname = $2)";
constexpr const char* kClaimIndex = "SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0))";

class PostgresWarehouse final : public Warehouse {
 public:
  PostgresWarehouse(const Project& project, Access access, Progress& progress)
      : project_(project),
        dialect_(make_dialect(project.zone)),
        session_(project),
        is_scratch_(access >= Access::Scratch) {
    if (access == Access::Write) wait_for_turn("the warehouse", progress, [&] { return lock(); });
    if (access == Access::Write) return;
    session_.execute(is_scratch_ ? "BEGIN" : "BEGIN READ ONLY");
    if (is_scratch_) session_.use_scratch_schemas();
    session_.connection().protect_transaction();
  }

  /// For sibling().
  explicit PostgresWarehouse(const Project& project)
      : project_(project),
        dialect_(make_dialect(project.zone)),
        session_(project),
        is_scratch_(false) {}

  [[nodiscard]] const Dialect& dialect() const override { return *dialect_; }

  [[nodiscard]] std::unique_ptr<Warehouse> sibling() const override {
    try {
      auto other = std::make_unique<PostgresWarehouse>(project_);
      other->session_.query(kShareLock);
      if (!other->session_.query(kHoldsLock, {backend_}).empty()) return other;
    } catch (const Error&) {
      throw_if_interrupted();  // Otherwise the role has reached its limit of connections, for one.
    }
    return nullptr;
  }

  std::int64_t execute(const std::string& sql) override {
    const Statement statement(sql);
    const TableName& target = statement.target;
    if (statement.temporary) temporary_.insert(target);
    if (statement.verb == Verb::CreateView) {
      replacer_.replace_view(statement);
    } else if (statement.replaces) {
      if (replacer_.replace_table(statement)) created_.insert(target);
    } else if (statement.verb == Verb::DropTable && temporary_.erase(target) == 0) {
      // Without its schema, the name could be that of a table further down the search path.
      session_.execute("DROP TABLE IF EXISTS " + session_.locate(target).sql());
    } else {
      return wrote(target, session_.execute(sql));
    }
    return 0;
  }

  Stream query(const std::string& select) override {
    throw_if_interrupted();
    return read_rows(session_, select);
  }

  Columns describe(const std::string& select) override { return session_.describe(select); }

  std::int64_t ingest(const std::string& into, const std::string& values,
                      RowStream& rows) override {
    Statement insert("INSERT INTO " + into);
    const TableName target = insert.target;
    if (!temporary_.contains(target)) insert.target = session_.locate(target);
    const bool is_new = created_.contains(target) && !is_scratch_;
    return wrote(target, write_rows(session_, insert, values, rows, is_new));
  }

  void unload(const std::string& rows, const Unloading& how,
              const std::filesystem::path& path) override {
    duckdb::unload_stream(*read_table(session_, rows, how.columns), how, path);
  }

  Names tables(const std::string& schema) override {
    Names names;
    for (const Names& row : session_.query(kTables, {session_.schema(schema)}))
      names.push_back(row[0]);
    return names;
  }

  /// Only a function can catch an error. Its block is named so that `owner.column` works.
  std::string attempt(const Attempt& attempt) override {
    const sql::Tokens tokens(attempt.expression);
    Names used;
    Names types;
    std::string aliases;
    for (const Column& column : attempt.columns) {
      if (!tokens.refers_to(column.name)) continue;
      used.push_back(column.name);
      types.push_back(dialect_->type_name(column.type));
      aliases += fmt::format("{} ALIAS FOR ${}; ", sql::quote(column.name), used.size());
    }
    const std::string body = session_.respelled(
        fmt::format("#variable_conflict use_column\n<<{}>> DECLARE {} BEGIN RETURN {}; "
                    "EXCEPTION WHEN data_exception THEN RETURN NULL; END",
                    sql::quote(attempt.owner), aliases, attempt.expression));
    const std::string function = fmt::format("pg_temp.attempt_{}", ++functions_);
    session_.execute(fmt::format("CREATE FUNCTION {}({}) RETURNS {} LANGUAGE plpgsql STABLE AS {}",
                                 function, join(types), dialect_->type_name(attempt.type),
                                 sql::literal(body)));
    return fmt::format("{}({})", function, sql::list(used));
  }

  void prepare_search(const std::string& table, const Names& columns) override {
    const TableName located = session_.locate(TableName::at(sql::Tokens(table), 0));
    const TableName index{
        .schema = located.schema,
        .name = std::string(kIndexPrefix) + fingerprint(located.name + sql::list(columns))};
    // CREATE INDEX IF NOT EXISTS would first wait for any vacuum of the table.
    const auto is_there = [&] {
      return !session_.query(kIndex, {index.schema, index.name}).empty();
    };
    if (is_there()) return;
    // A sibling may be making the same one, or have made it just now.
    if (session_.query(kClaimIndex, {index.name})[0][0] != "t" || is_there()) return;
    session_.execute(fmt::format("CREATE INDEX {} ON {} ({})", sql::quote(index.name),
                                 located.sql(), sql::list(columns)));
  }

  // A scratch warehouse lives in one transaction, and its own are savepoints.

  void begin() override {
    if (!is_scratch_) session_.execute("BEGIN");
  }

  void commit() override {
    created_.clear();
    if (is_scratch_) return session_.connection().protect_transaction();
    session_.connection().commit();
  }

  void rollback() noexcept override {
    created_.clear();
    temporary_.clear();
    session_.connection().abandon(is_scratch_);
  }

 private:
  /// Nothing if it worked, and otherwise who has the lock. It ends with the connection.
  std::optional<std::string> lock() {
    backend_ = session_.query("SELECT pg_backend_pid()")[0][0];
    if (session_.query(kTryLock)[0][0] == "t") return std::nullopt;
    const auto holders = session_.query(kLockHolder);
    return holders.empty() ? "another run" : holders[0][0];
  }

  /// Autovacuum sees no temporary table, and comes too late for the next statement's plan.
  std::int64_t wrote(const TableName& table, std::int64_t count) {
    constexpr std::int64_t kFewRows = 1000;
    if (temporary_.contains(table)) {
      session_.execute("ANALYZE " + table.sql());
    } else if (count >= kFewRows) {
      const std::string name = session_.locate(table).sql();
      const Names is_much = session_.query(
          "SELECT reltuples < 10 * $2::bigint FROM pg_class WHERE oid = $1::regclass",
          {name, std::to_string(count)})[0];
      if (is_much[0] == "t") session_.execute("ANALYZE (SKIP_LOCKED) " + name);
    }
    return count;
  }

  const Project& project_;
  std::unique_ptr<Dialect> dialect_;
  Session session_;
  Replacer replacer_{session_};
  bool is_scratch_;
  std::string backend_;
  std::set<TableName> temporary_;
  std::set<TableName> created_;  // By this transaction.
  int functions_ = 0;
};

}  // namespace

std::unique_ptr<Warehouse> open_warehouse(const Project& project, Access access,
                                          Progress& progress) {
  return std::make_unique<PostgresWarehouse>(project, access, progress);
}

bool warehouse_exists(const Project& project) {
  return !Session(project).query(kTables, {std::string(kOwnSchemas.front())}).empty();
}

}  // namespace tidemark::postgres
