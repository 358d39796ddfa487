#include "sources/postgres/source.h"

#include <fmt/format.h>

#include "base/interrupt.h"
#include "postgres/connection.h"
#include "postgres/copy_stream.h"
#include "sources/postgres/catalogue.h"
#include "sources/postgres/log.h"
#include "sources/postgres/login.h"
#include "sources/postgres/outline.h"
#include "sources/postgres/sql.h"
#include "sources/postgres/triggers.h"
#include "sql/sql.h"

namespace tidemark::postgres {
namespace {

// Every open transaction holds a lock on its virtual id, even before it writes, and any role may
// see that. A prepared one has given it up. Background workers have no user.
constexpr const char* kOpenWriters = R"(
  SELECT virtualxid FROM pg_locks JOIN pg_stat_activity USING (pid)
  WHERE locktype = 'virtualxid' AND mode = 'ExclusiveLock' AND granted
    AND datname = current_database() AND usesysid IS NOT NULL AND pid <> pg_backend_pid()
    AND application_name IS DISTINCT FROM $1)";

constexpr const char* kBegin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

constexpr const char* kAnyPrepared =
    "SELECT 1 FROM pg_prepared_xacts WHERE database = current_database() LIMIT 1";

constexpr const char* kView = R"(
  SELECT pg_snapshot_xmin(s), pg_snapshot_xmax(s), extract(epoch FROM pg_postmaster_start_time()),
         (SELECT oid FROM pg_database WHERE datname = current_database()),
         has_function_privilege('pg_control_system()', 'execute')
  FROM pg_current_snapshot() AS s)";

class PostgresSource final : public Source, Transactions {
 public:
  PostgresSource(const SourceSpec& spec, Purpose purpose)
      : spec_(spec), connection_(login_to(spec, purpose == Purpose::Writing)) {}

  std::vector<Names> tables() override { return postgres::tables(connection_); }
  std::optional<Outline> outline(const Relation& relation) override {
    return postgres::outline(connection_, relation);
  }

  Relation describe(const FeedSpec& feed) override { return postgres::describe(connection_, feed); }

  void open_view(const std::vector<Relation>& relations) override {
    connection_.execute(fmt::format("{}; SAVEPOINT outermost", kBegin));
    // A table that is truncated or rewritten after the snapshot looks empty, so locks come first.
    for (const Relation& relation : relations) {
      connection_.protect_transaction();
      if (!relation.layout.empty()) try_to_lock(relation);
    }
    connection_.protect_transaction();
    const Names view = connection_.query(kView).front();
    oldest_open_ = std::stoll(view[0]);
    lineage_ = {.identity = view[3], .progress = std::stoll(view[1]), .started = view[2]};
    if (view[4] == "t") {
      lineage_.identity += "@" + only_value("SELECT system_identifier FROM pg_control_system()");
    }
  }

  Stream read(const std::string& query, const Columns& columns) override {
    return copy_out(connection_, query, columns);
  }

  std::unique_ptr<Source> sibling(const Relation& relation) override {
    if (only_value("SELECT has_function_privilege('pg_export_snapshot()', 'execute')") != "t")
      return nullptr;
    if (snapshot_.empty()) {
      connection_.query("RELEASE SAVEPOINT outermost");  // No subtransaction may export it.
      snapshot_ = only_value("SELECT pg_export_snapshot()");
      connection_.protect_transaction();
    }
    try {
      auto other = std::make_unique<PostgresSource>(spec_, Purpose::Reading);
      // It must not queue behind an ALTER TABLE, which itself waits for this connection.
      other->connection_.execute(
          fmt::format("{}; SET TRANSACTION SNAPSHOT {}; LOCK TABLE {} IN ACCESS SHARE MODE NOWAIT",
                      kBegin, sql::literal(snapshot_), relation.sql));
      other->connection_.protect_transaction();
      return other;
    } catch (const Error&) {
      throw_if_interrupted();
      return nullptr;  // The role has reached its limit of connections, for one.
    }
  }

  void execute(const std::string& statement) override { connection_.query(statement); }

  [[nodiscard]] const SourceSql& sql() const override { return source_sql(); }
  Transactions* transactions() override { return this; }

  std::unique_ptr<Recorder> recorder(Capture method, const std::string& subscriber) override {
    if (method == Capture::Log) return record_by_log(*this, connection_, spec_, subscriber);
    if (method != Capture::Trigger) return nullptr;
    return record_by_triggers(*this, triggers(connection_, spec_.zone, subscriber), subscriber);
  }

 private:
  std::string only_value(const std::string& sql) { return connection_.query(sql).at(0).at(0); }

  void try_to_lock(const Relation& relation) {
    try {
      connection_.query(fmt::format("LOCK TABLE {} IN ACCESS SHARE MODE", relation.sql));
    } catch (const Error& error) {
      // It will fail the feed that reads the table, and should not fail its neighbours.
      if (error.fault() != Fault::Source) throw;
    }
  }

  Instant clock() override {
    return instant_at(
        std::stoll(only_value("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint")));
  }

  std::optional<Names> open_writers() override {
    if (only_value("SELECT pg_is_in_recovery()") == "t") return std::nullopt;
    Names writers;
    for (const Names& row : connection_.query(kOpenWriters, {std::string(kApplicationName)})) {
      writers.push_back(row[0]);
    }
    // Asked second, so that one which is being prepared shows in one list or the other.
    if (!connection_.query(kAnyPrepared).empty()) writers.emplace_back(kUnnamedWriter);
    return writers;
  }

  [[nodiscard]] Lineage lineage() const override { return lineage_; }

  /// A restart may have lost commits or been a recovery, after which ids are handed out again.
  [[nodiscard]] std::string epoch(const Relation& relation) const {
    return fingerprint(relation.layout + lineage_.started + lineage_.identity) + ":";
  }

  [[nodiscard]] std::string version(const Relation& relation) const override {
    return relation.layout.empty() ? "" : epoch(relation) + std::to_string(oldest_open_);
  }

  [[nodiscard]] std::optional<std::string> written_since(
      const Relation& relation, const std::string& version) const override {
    constexpr std::int64_t kComparableIds = 1LL << 30;
    const std::string prefix = epoch(relation);
    if (relation.layout.empty() || !version.starts_with(prefix)) return std::nullopt;
    const std::int64_t oldest_then = std::stoll(version.substr(prefix.size()));
    if (lineage_.progress - oldest_then > kComparableIds) return std::nullopt;
    return fmt::format("(age(xmin) <= (SELECT age('{}'::xid)) AND age(xmin) >= 0)",
                       static_cast<std::uint32_t>(oldest_then));
  }

  const SourceSpec& spec_;
  Connection connection_;
  std::int64_t oldest_open_ = 0;
  Lineage lineage_;
  std::string snapshot_;
};

}  // namespace

std::unique_ptr<Source> connect(const SourceSpec& spec, Purpose purpose) {
  return std::make_unique<PostgresSource>(spec, purpose);
}

}  // namespace tidemark::postgres
