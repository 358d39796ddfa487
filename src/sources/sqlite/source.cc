#include "sources/sqlite/source.h"

#include <arrow/util/utf8.h>
#include <fmt/format.h>

#include "sources/sqlite/database.h"
#include "sources/sqlite/outline.h"
#include "sources/sqlite/triggers.h"
#include "sources/sqlite/values.h"
#include "sql/sql.h"

namespace tidemark::sqlite {
namespace {

using namespace std::chrono;

/// The SQL function tidemark_mark(value, as_instant): the Mark of a time, however it is spelled.
void mark_function(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) return sqlite3_result_null(context);
  const auto written = time_of(arguments[0]);
  if (!written) {
    const std::string message =
        fmt::format("the watermark holds {:?}, which is not a time", bytes_of(arguments[0]));
    return sqlite3_result_error(context, message.c_str(), -1);
  }
  const Zone& zone = *static_cast<const Zone*>(sqlite3_user_data(context));
  const Instant instant = written->instant(zone);
  const WallTime shown = written->offset ? zone.wall_time(instant) : written->time;
  sqlite3_result_int64(context,
                       sqlite3_value_int(arguments[1]) != 0 ? micros(instant) : micros(shown));
}

class SqliteSql final : public SourceSql {
 public:
  [[nodiscard]] std::string value(const SourceColumn& column,
                                  const Column& /*wanted*/) const override {
    return sql::quote(column.name);
  }

  [[nodiscard]] std::string within(const SourceColumn& stamp, MarkRange range) const override {
    const std::string name = sql::quote(stamp.name);
    std::string exact = fmt::format("{} >= {}", mark(stamp), range.from);
    if (range.to != MarkRange::kHighest)
      exact += fmt::format(" AND {} < {}", mark(stamp), range.to);
    if (stamp.type.is_number() || range.from < micros(kBeginning)) return "(" + exact + ")";
    // Text sorts by its day whatever follows, so an index can find the days around the range.
    // Numbers sort before all text, and slashes after the dashes of their year.
    const std::string first = format_date((range.from / (days{1} / 1us)) - 2);
    std::string near = fmt::format("{} >= '{}'", name, first);
    if (range.to < micros(kEnd - days{3})) {
      const std::string last = format_date((range.to / (days{1} / 1us)) + 3);
      near += fmt::format(" AND {0} < '{1}' OR {0} >= '{2}/' AND {0} < '{2}:'", name, last,
                          last.substr(0, 4));
    }
    return fmt::format("(({} OR {} < '1000-') AND {})", near, name, exact);
  }

  [[nodiscard]] std::string extreme(std::string_view aggregate,
                                    const SourceColumn& stamp) const override {
    return fmt::format("CAST({}({}) AS INTEGER)", aggregate, mark(stamp));
  }

  [[nodiscard]] const sql::Digests* digests() const override { return nullptr; }

 private:
  static std::string mark(const SourceColumn& stamp) {
    if (stamp.type.is_number()) return sql::quote(stamp.name);
    return fmt::format("tidemark_mark({}, {})", sql::quote(stamp.name),
                       stamp.type.is(Kind::TimestampTz) || stamp.type.is(Kind::Text));
  }
};

class StatementStream final : public RowStream {
 public:
  StatementStream(Database& database, const std::string& query, const Columns& columns, Zone zone)
      : database_(database),
        statement_(database.prepare(query)),
        columns_(columns),
        zone_(std::move(zone)),
        builder_(columns) {}

  [[nodiscard]] const Columns& columns() const override { return columns_; }

  Batch next() override {
    while (statement_ && !builder_.full()) {
      if (database_.step(statement_)) {
        append_row();
      } else {
        statement_.reset();
      }
    }
    return builder_.finish();
  }

 private:
  void append_row() {
    std::size_t bytes = 0;
    for (int index = 0; const Column& column : columns_) {
      sqlite3_value* value = sqlite3_column_value(statement_.get(), index);
      append_value(value, column, zone_, builder_.column(index++));
      const int storage = sqlite3_value_type(value);
      bytes += storage == SQLITE_TEXT || storage == SQLITE_BLOB ? sqlite3_value_bytes(value) : 8;
    }
    builder_.end_row(bytes);
  }

  Database& database_;
  Statement statement_;
  Columns columns_;
  Zone zone_;
  BatchBuilder builder_;
};

class SqliteSource final : public Source {
 public:
  SqliteSource(const SourceSpec& spec, Purpose purpose)
      : zone_(spec.zone), database_(spec, purpose == Purpose::Writing) {
    arrow::util::InitializeUTF8();
    sqlite3_create_function(database_.handle(), "tidemark_mark", 2,
                            SQLITE_UTF8 | SQLITE_DETERMINISTIC, &zone_, mark_function, nullptr,
                            nullptr);
  }

  std::vector<Names> tables() override { return sqlite::tables(database_); }
  std::optional<Outline> outline(const Relation& relation) override {
    return sqlite::outline(database_, relation);
  }

  Relation describe(const FeedSpec& feed) override {
    Relation relation;
    if (feed.table.empty()) {
      relation.sql = sql::enclosed(feed.query);
    } else {
      const std::string table = find_table(feed);
      relation.sql = sql::quote(table);
      relation.path = {"main", table};
      for (const Names& row : database_.query(
               fmt::format("SELECT name FROM pragma_table_info({}) WHERE pk > 0 ORDER BY pk",
                           sql::literal(table)))) {
        relation.primary_key.push_back(row[0]);
      }
    }
    const Statement all = database_.prepare("SELECT * FROM " + relation.sql);
    for (int index = 0; index < sqlite3_column_count(all.get()); ++index) {
      const std::string name = sqlite3_column_name(all.get(), index);
      const char* declaration = sqlite3_column_decltype(all.get(), index);
      const auto type = declared_type(declaration == nullptr ? "" : declaration);
      relation.columns.push_back(
          {.name = name, .type = type ? *type : sample(relation, name), .text_may_be_time = true});
    }
    return relation;
  }

  void open_view(const std::vector<Relation>& /*relations*/) override {
    database_.query("BEGIN");
    database_.query("SELECT 1 FROM sqlite_schema LIMIT 1");  // The first read fixes the view.
  }

  Stream read(const std::string& query, const Columns& columns) override {
    return std::make_unique<StatementStream>(database_, query, columns, zone_);
  }

  void execute(const std::string& statement) override { database_.query(statement); }

  [[nodiscard]] const SourceSql& sql() const override { return sql_; }

  std::unique_ptr<Recorder> recorder(Capture method, const std::string& subscriber) override {
    if (method != Capture::Trigger) return nullptr;
    return record_by_triggers(*this, triggers(database_, zone_), subscriber);
  }

 private:
  std::string find_table(const FeedSpec& feed) {
    Names tables;
    for (const Names& row :
         database_.query("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')")) {
      tables.push_back(row[0]);
    }
    const auto found = find_name(tables, feed.table.back());
    if (found && (feed.table.size() == 1 || feed.table.front() == "main")) return tables[*found];
    throw missing_table(feed, tables);
  }

  /// The type of a column that declares none. With no value to go by it is the narrowest, which
  /// any later value can widen.
  Type sample(const Relation& relation, const std::string& column) {
    const auto rows =
        database_.query(fmt::format("SELECT typeof({0}) FROM {1} WHERE {0} IS NOT NULL LIMIT 1",
                                    sql::quote(column), relation.sql));
    return declared_type(rows.empty() ? "integer" : rows[0][0]).value_or(Type{});
  }

  Zone zone_;
  Database database_;
  SqliteSql sql_;
};

}  // namespace

std::unique_ptr<Source> connect(const SourceSpec& spec, Purpose purpose) {
  return std::make_unique<SqliteSource>(spec, purpose);
}

}  // namespace tidemark::sqlite
