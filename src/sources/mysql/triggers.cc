// A trigger spells each value as its length in bytes, a colon and its text, and NULL as a dash.
// Only who may change a trigger can see it, so the marker notes their table and their version.
#include "sources/mysql/triggers.h"

#include <fmt/format.h>
#include <mysqld_error.h>

#include <array>
#include <map>
#include <ranges>

#include "rows/bytes.h"
#include "sources/mysql/catalogue.h"
#include "sources/mysql/sql.h"

namespace tidemark::mysql {
namespace {

using namespace fmt::literals;

constexpr std::array kEvents{"INSERT", "UPDATE", "DELETE"};

constexpr const char* kTable = R"(CREATE TABLE {} (
  seq BIGINT AUTO_INCREMENT PRIMARY KEY, op CHAR(1), txn VARBINARY(100), made_at BIGINT,
  names LONGBLOB, old_row LONGBLOB, new_row LONGBLOB) ENGINE = InnoDB)";

// It has to name the columns. If one is dropped or renamed, the application's write must still
// succeed, so the failure is caught, and a gap is recorded.
constexpr const char* kTrigger = R"(CREATE TRIGGER {trigger} AFTER {event} ON {table} FOR EACH ROW
{version}: BEGIN
  DECLARE tidemark_old, tidemark_new LONGBLOB;
  DECLARE tidemark_txn VARBINARY(100);
  BEGIN
    DECLARE CONTINUE HANDLER FOR SQLEXCEPTION BEGIN END;
    SET tidemark_txn = {transaction};
    SET tidemark_old = {old};
    SET tidemark_new = {new};
  END;
  INSERT INTO {changes} (op, txn, made_at, names, old_row, new_row)
  VALUES (IF(tidemark_old IS NULL OR tidemark_new IS NULL, 'G', 'C'), tidemark_txn,
          TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6)), {names},
          tidemark_old, tidemark_new);
END)";

// Neither gives a transaction's id. MariaDB shows the session's last commit, if it logs them.
constexpr const char* kMariaDbTransaction =
    "IF(@@log_bin AND @@sql_log_bin, CONCAT(CONNECTION_ID(), ':', @@last_gtid), NULL)";
constexpr const char* kMysqlTransaction =
    R"((SELECT CONCAT(THREAD_ID, ':', EVENT_ID) FROM performance_schema.events_transactions_current
      WHERE THREAD_ID = PS_CURRENT_THREAD_ID() AND STATE = 'ACTIVE'))";

/// As bytes, whatever the writer's time zone and character set.
std::string spelled(const std::string& value, const SourceColumn& column,
                    const ColumnShape& shape) {
  std::string text = value;
  if (column.native == "float") text += " + 0e0";
  // The sql_mode under which the trigger was created may pad these.
  if (shape.type.starts_with("char(")) text = fmt::format("RTRIM({})", value);
  if (column.native == "bit") text = fmt::format("CAST({} AS UNSIGNED)", value);
  if (column.native == "timestamp") {
    const std::size_t precision = std::min(shape.type.find('('), shape.type.size());
    text = fmt::format(
        "CONCAT(IF(UNIX_TIMESTAMP({0}) > 0, CONCAT(CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL "
        "UNIX_TIMESTAMP({0}) SECOND AS DATETIME{1})), CONCAT({0})), '+00')",
        value, shape.type.substr(precision, 3));
  }
  if (!column.type.is(Kind::Blob)) text = fmt::format("CONVERT({} USING utf8mb4)", text);
  return fmt::format("IF(ISNULL(CONCAT({0})), '-', CONCAT(LENGTH({1}), ':', CAST({1} AS BINARY)))",
                     value, text);
}

class MysqlTriggers final : public Triggers {
 public:
  explicit MysqlTriggers(Connection& connection) : connection_(connection) {}

  [[nodiscard]] std::string table(const std::string& name,
                                  const Relation& relation) const override {
    return quote(relation.path.front()) + "." + name;
  }

  std::vector<SourceObject> wanted(const std::string& name, const Relation& relation) override {
    require_plain_table(connection_, relation);
    const Shape shape = shape_of(connection_, relation);
    const std::string changes = table(name, relation);
    // Triggers stay with a table that is renamed, and another may have taken its place.
    const std::string version =
        "tidemark_" + fingerprint(to_text(shape) + birth_of(connection_, relation)).substr(0, 7);
    std::string names;
    for (const ColumnShape& column : shape)
      names += fmt::format("{}:{}", column.name.size(), column.name);
    const auto row = [&](const std::string& which) {
      Names values;
      for (const auto& [column, its_shape] : std::views::zip(relation.columns, shape)) {
        values.push_back(spelled(which + "." + quote(column.name), column, its_shape));
      }
      return fmt::format("CONCAT(\n      {})", join(values, ",\n      "));
    };

    std::vector<SourceObject> objects{
        {.name = "change table " + changes,
         .create = {fmt::format(kTable, changes), insert_marker(changes, "UUID()")}}};
    if (!may_prune(changes)) objects.front().create.push_back(grant(changes));
    for (const std::string event : kEvents) {
      const std::string trigger = changes + "_" + fold_case(event);
      objects.push_back(
          {.name = fmt::format("trigger {} on {}", trigger, relation.path.back()),
           .create = {fmt::format(
               kTrigger, "trigger"_a = trigger, "event"_a = event, "table"_a = relation.sql,
               "version"_a = version, "changes"_a = changes, "names"_a = literal(names),
               "transaction"_a = connection_.is_mariadb() ? kMariaDbTransaction : kMysqlTransaction,
               "old"_a = event == "INSERT" ? "''" : row("OLD"),
               "new"_a = event == "DELETE" ? "''" : row("NEW"))},
           .version = version});
    }
    objects.back().create.push_back(
        fmt::format("UPDATE {} SET names = '{}', old_row = {} WHERE seq = -1", changes, version,
                    literal(relation.path.back())));
    return objects;
  }

  std::vector<SourceObject> present(const std::string& prefix) override {
    std::map<std::string, SourceObject> found;
    const auto add_trigger = [&](const std::string& trigger, const std::string& on,
                                 const std::string& version) {
      found.try_emplace(trigger, SourceObject{.name = fmt::format("trigger {} on {}", trigger, on),
                                              .drop = {"DROP TRIGGER " + trigger},
                                              .version = version});
    };
    const std::string of_ours = fmt::format("REGEXP '^{}[0-9a-z_]+$'", prefix);
    for (const Names& row : connection_.query(
             "SELECT TRIGGER_SCHEMA, TRIGGER_NAME, EVENT_OBJECT_TABLE, LEFT(ACTION_STATEMENT, 100) "
             "FROM information_schema.TRIGGERS WHERE TRIGGER_NAME " +
             of_ours)) {
      add_trigger(quote(row[0]) + "." + row[1], row[2], row[3]);
    }
    std::vector<SourceObject> tables;
    for (const Names& row : connection_.query(
             "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_NAME " +
             of_ours)) {
      const std::string changes = quote(row[0]) + "." + row[1];
      tables.push_back({.name = "change table " + changes,
                        .drop = revocations(row[0], row[1]) + Names{"DROP TABLE " + changes}});
      const auto marker =
          connection_.query(fmt::format("SELECT old_row, names FROM {} WHERE seq = -1", changes));
      for (const char* event : kEvents) {
        const std::string trigger = changes + "_" + fold_case(event);
        if (connection_.refusal("SHOW CREATE TRIGGER " + trigger) == ER_TRG_DOES_NOT_EXIST)
          continue;
        add_trigger(trigger, marker.empty() ? "" : marker[0][0],
                    marker.empty() ? "" : marker[0][1]);
      }
    }
    auto objects = found | std::views::values | std::ranges::to<std::vector>();
    objects.append_range(tables);
    return objects;
  }

  [[nodiscard]] bool is_transactional() const override { return false; }

  void require_rights(const std::string& table) override {
    if (may_prune(table)) return;
    throw Error(Fault::Source, "this user may not read and prune the change table " + table,
                fmt::format("Have an administrator run: {};", grant(table)));
  }

  /// TRUNCATE fires no trigger. It gives the table a new id, which only PROCESS may see.
  void inspect(const Relation& relation, Backlog& backlog) override {
    const std::string query = fmt::format(
        "SELECT SUM(TABLE_ID) FROM information_schema.{} WHERE SUBSTRING_INDEX(NAME, '#', 1) = {}",
        connection_.is_mariadb() ? "INNODB_SYS_TABLES" : "INNODB_TABLES",
        literal(join(relation.path, "/")));
    const std::string id =
        connection_.refusal(query) == 0 ? connection_.query(query).at(0).at(0) : "";
    backlog.layout = fingerprint(to_text(shape_of(connection_, relation)) + id);
    backlog.may_lack_deletes = id.empty();
  }

  void split(std::string_view row, Image& values) const override {
    for (LittleEndian in(row); !in.rest().empty();) {
      if (in.rest().starts_with('-')) {
        in.take(1);
        values.add(kNullValue);
        continue;
      }
      const auto size = parse_number<std::size_t>(in.take(in.rest().find(':')));
      if (!size) throw_malformed();
      in.take(1);
      values.add(in.take(*size));
    }
  }

  [[nodiscard]] const Spelling& spelling() const override { return mysql::spelling(); }

 private:
  /// The table need not exist yet. A read-only session would refuse before it looks at the rights.
  bool may_prune(const std::string& table) {
    const auto is_denied = [&](const std::string& statement) {
      return connection_.refusal("EXPLAIN " + statement) == ER_TABLEACCESS_DENIED_ERROR;
    };
    connection_.query("SET TRANSACTION READ WRITE");
    connection_.query("BEGIN");
    const bool may = !is_denied(fmt::format("UPDATE {} SET txn = op WHERE FALSE", table)) &&
                     !is_denied(fmt::format("DELETE FROM {} WHERE FALSE", table));
    connection_.query("ROLLBACK");
    return may;
  }

  std::string grant(const std::string& table) {
    return fmt::format("GRANT SELECT, UPDATE, DELETE ON {} TO {}", table, connection_.account());
  }

  /// Rights outlive their table.
  Names revocations(const std::string& schema, const std::string& name) {
    Names statements;
    for (const Names& row : connection_.query(
             fmt::format("SELECT DISTINCT GRANTEE FROM information_schema.TABLE_PRIVILEGES WHERE "
                         "TABLE_SCHEMA = {} AND TABLE_NAME = {}",
                         literal(schema), literal(name)))) {
      statements.push_back(fmt::format("REVOKE ALL ON {}.{} FROM {}", quote(schema), name, row[0]));
    }
    return statements;
  }

  Connection& connection_;
};

}  // namespace

std::unique_ptr<Triggers> triggers(Connection& connection) {
  return std::make_unique<MysqlTriggers>(connection);
}

}  // namespace tidemark::mysql
