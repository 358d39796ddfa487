// A trigger spells a row as SQL constants with commas between them, so that each value keeps its
// storage class. It cannot see transactions.
#include "sources/sqlite/triggers.h"

#include <fmt/format.h>
#include <unistd.h>

#include <ranges>

#include "rows/bytes.h"
#include "sources/sqlite/values.h"
#include "sql/sql.h"

namespace tidemark::sqlite {
namespace {

using namespace fmt::literals;

constexpr const char* kTable = R"(CREATE TABLE {} (
  seq INTEGER PRIMARY KEY AUTOINCREMENT, op TEXT, txn TEXT, made_at INTEGER,
  names TEXT, old_row TEXT, new_row TEXT))";

constexpr const char* kTrigger = R"(CREATE TRIGGER {trigger} AFTER {event} ON {table} BEGIN
  INSERT INTO {changes} (op, made_at, names, old_row, new_row) /* {version} */
  VALUES ('C', CAST((julianday('now') - 2440587.5) * 86400000 + 0.5 AS INTEGER) * 1000, {names},
    {old},
    {new});
END)";

/// quote() alone would end text at a NUL.
std::string spelled(const Names& columns, std::string_view row) {
  constexpr std::size_t kShallow = 100;  // SQLite limits the depth of an expression.
  Names groups;
  for (const auto some : columns | std::views::chunk(kShallow)) {
    Names values;
    for (const std::string& column : some) {
      values.push_back(
          fmt::format("CASE typeof({0}.{1}) WHEN 'text' THEN '''' || replace({0}.{1}, '''', "
                      "'''''') || '''' ELSE quote({0}.{1}) END",
                      row, sql::quote(column)));
    }
    groups.push_back("(" + join(values, "\n    || ',' || ") + ")");
  }
  return join(groups, " || ',' || ");
}

std::string unquoted(std::string_view constant) {
  std::string text;
  for (std::size_t at = 1; at + 1 < constant.size(); at += constant[at] == '\'' ? 2 : 1)
    text += constant[at];
  return text;
}

std::string bytes_in(std::string_view constant) {
  return from_hex(constant.substr(2, constant.size() - 3));
}

Names column_names(const Relation& relation) {
  return relation.columns | std::views::transform(&SourceColumn::name) | std::ranges::to<Names>();
}

class SqliteTriggers final : public Triggers, Spelling {
 public:
  SqliteTriggers(Database& database, Zone zone)
      : database_(database), zone_(std::move(zone)), echo_(database.prepare("SELECT ?")) {}

  [[nodiscard]] std::string table(const std::string& name,
                                  const Relation& /*relation*/) const override {
    return name;
  }

  std::vector<SourceObject> wanted(const std::string& name, const Relation& relation) override {
    const auto kind = database_.query(
        fmt::format("SELECT type, wr FROM pragma_table_list({}) WHERE schema = 'main'",
                    sql::literal(relation.path.back())));
    if (kind.empty() || kind[0][0] != "table") throw no_plain_table(relation);
    const Names columns = column_names(relation);
    Names names;
    for (const std::string& column : columns) names.push_back(sql::literal(column));
    const std::string version = fingerprint(join(names));

    // The application's own trigger may have changed the row again, and been recorded, already.
    const std::string new_row = fmt::format(
        "(SELECT {}\n    FROM {} AS now WHERE {})", spelled(columns, "now"), relation.sql,
        sql::equal(kind[0][1] == "1" ? relation.primary_key : Names{"_rowid_"}, "now", "NEW"));

    std::vector<SourceObject> objects{
        {.name = "table " + name,
         .create = {fmt::format(kTable, name), insert_marker(name, "hex(randomblob(16))")}}};
    for (const std::string event : {"INSERT", "UPDATE", "DELETE"}) {
      const std::string trigger = name + "_" + fold_case(event);
      objects.push_back(
          {.name = fmt::format("trigger {} on {}", trigger, relation.path.back()),
           .create = {fmt::format(kTrigger, "trigger"_a = trigger, "event"_a = event,
                                  "table"_a = relation.sql, "changes"_a = name,
                                  "version"_a = version, "names"_a = sql::literal(join(names, ",")),
                                  "old"_a = event == "INSERT" ? "NULL" : spelled(columns, "OLD"),
                                  "new"_a = event == "DELETE" ? "NULL" : new_row)},
           .version = version});
    }
    return objects;
  }

  std::vector<SourceObject> present(const std::string& prefix) override {
    std::vector<SourceObject> objects;
    for (const Names& row :
         database_.query(fmt::format("SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE "
                                     "name GLOB {} ORDER BY type DESC, name",
                                     sql::literal(prefix + "*")))) {
      const bool is_trigger = row[0] == "trigger";
      objects.push_back({.name = row[0] + " " + row[1] + (is_trigger ? " on " + row[2] : ""),
                         .drop = {fmt::format("DROP {} {}", is_trigger ? "TRIGGER" : "TABLE",
                                              sql::quote(row[1]))},
                         .version = row[3]});
    }
    return objects;
  }

  void require_rights(const std::string& /*table*/) override {
    const char* file = sqlite3_db_filename(database_.handle(), "main");
    if (access(file, W_OK) == 0) return;
    throw Error(Fault::Source,
                fmt::format("{} is not writable, so its change table cannot be pruned", file),
                "Let this user write to it, or use `capture: snapshot`.");
  }

  void inspect(const Relation& relation, Backlog& backlog) override {
    backlog.layout = fingerprint(join(column_names(relation)));
    // REPLACE removes the rows that are in its way without firing a trigger.
    backlog.may_lack_deletes = true;
  }

  void split(std::string_view row, Image& values) const override {
    bool quoted = false;
    for (std::size_t start = 0, at = 0; at <= row.size(); ++at) {
      if (at < row.size() && (quoted || row[at] != ',')) {
        if (row[at] == '\'') quoted = !quoted;
        continue;
      }
      const std::string_view constant = row.substr(start, at - start);
      values.add(constant == "NULL" ? kNullValue : Spelled{.text = constant});
      start = at + 1;
    }
  }

  /// A trigger follows a column that is renamed, and its old name may have gone to another.
  [[nodiscard]] Names columns_in(const SpelledRow& names, const Relation& relation) const override {
    Names columns;
    for (const Spelled& name : names) {
      const auto place = find_name(column_names(relation), unquoted(name.text));
      columns.push_back(place.value_or(columns.size()) == columns.size() ? unquoted(name.text)
                                                                         : "");
    }
    return columns;
  }
  [[nodiscard]] const Spelling& spelling() const override { return *this; }

 private:
  /// The value passes through SQLite, to meet its column's type as one that is read does.
  void decode(std::string_view text, const Column& column,
              arrow::ArrayBuilder& out) const override {
    sqlite3_stmt* echo = echo_.get();
    sqlite3_reset(echo);
    if (text.starts_with('\'')) {
      const std::string value = unquoted(text);
      sqlite3_bind_text64(echo, 1, value.data(), value.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    } else if (text.starts_with("X'")) {
      const std::string value = bytes_in(text);
      sqlite3_bind_blob64(echo, 1, value.data(), value.size(), SQLITE_TRANSIENT);
    } else if (const auto integer = parse_number(text)) {
      sqlite3_bind_int64(echo, 1, *integer);
    } else {
      sqlite3_bind_double(echo, 1, std::strtod(std::string(text).c_str(), nullptr));
    }
    database_.step(echo_);
    append_value(sqlite3_column_value(echo, 0), column, zone_, out);
  }

  [[nodiscard]] std::string constant(std::string_view text,
                                     const SourceColumn& /*column*/) const override {
    if (text.starts_with('\'')) return sql::literal(unquoted(text));
    if (text.starts_with("X'")) return "X'" + to_hex(bytes_in(text)) + "'";
    if (text.find_first_not_of("0123456789+-.e") != std::string_view::npos) throw_malformed();
    return std::string(text);
  }

  Database& database_;
  Zone zone_;
  Statement echo_;
};

}  // namespace

std::unique_ptr<Triggers> triggers(Database& database, const Zone& zone) {
  return std::make_unique<SqliteTriggers>(database, zone);
}

}  // namespace tidemark::sqlite
