#include "sources/mysql/source.h"

#include <fmt/format.h>

#include "sources/iso_text.h"
#include "sources/mysql/catalogue.h"
#include "sources/mysql/log.h"
#include "sources/mysql/outline.h"
#include "sources/mysql/sql.h"
#include "sources/mysql/triggers.h"

namespace tidemark::mysql {
namespace {

class ResultStream final : public RowStream {
 public:
  ResultStream(Connection& connection, const std::string& query, const Columns& columns)
      : connection_(connection),
        result_(connection.start(query)),
        columns_(columns),
        builder_(columns) {}

  [[nodiscard]] const Columns& columns() const override { return columns_; }

  Batch next() override {
    while (result_ && !builder_.full()) {
      if (MYSQL_ROW row = connection_.fetch(result_)) {
        append_row(row, mysql_fetch_lengths(result_.get()));
      } else {
        result_.reset();
      }
    }
    return builder_.finish();
  }

 private:
  void append_row(MYSQL_ROW row, const unsigned long* lengths) {
    std::size_t bytes = 0;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      arrow::ArrayBuilder& out = builder_.column(index);
      row[index] == nullptr ? must(out.AppendNull())
                            : append_iso_text({row[index], lengths[index]}, columns_[index], out);
      bytes += lengths[index];
    }
    builder_.end_row(bytes);
  }

  Connection& connection_;
  Result result_;
  Columns columns_;
  BatchBuilder builder_;
};

class MysqlSource final : public Source {
 public:
  MysqlSource(const SourceSpec& spec, Purpose purpose) : spec_(spec), connection_(spec, purpose) {}

  std::vector<Names> tables() override { return mysql::tables(connection_); }
  std::optional<Outline> outline(const Relation& relation) override {
    return mysql::outline(connection_, relation);
  }

  Relation describe(const FeedSpec& feed) override { return mysql::describe(connection_, feed); }

  void open_view(const std::vector<Relation>& relations) override {
    connection_.query("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    // A table that has been touched cannot be altered until the end. A refusal is its feed's alone.
    for (const Relation& relation : relations) {
      if (!relation.path.empty())
        connection_.refusal(fmt::format("SELECT 1 FROM {} LIMIT 0", relation.sql));
    }
  }

  Stream read(const std::string& query, const Columns& columns) override {
    return std::make_unique<ResultStream>(connection_, query, columns);
  }

  void execute(const std::string& statement) override { connection_.query(statement); }

  [[nodiscard]] const SourceSql& sql() const override { return source_sql(); }

  std::unique_ptr<Recorder> recorder(Capture method, const std::string& subscriber) override {
    if (method == Capture::Log) return record_by_log(connection_, spec_);
    if (method != Capture::Trigger) return nullptr;
    return record_by_triggers(*this, triggers(connection_), subscriber);
  }

 private:
  const SourceSpec& spec_;
  Connection connection_;
};

}  // namespace

std::unique_ptr<Source> connect(const SourceSpec& spec, Purpose purpose) {
  return std::make_unique<MysqlSource>(spec, purpose);
}

}  // namespace tidemark::mysql
