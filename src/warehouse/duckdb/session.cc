#include "warehouse/duckdb/session.h"

#include <arrow/c/bridge.h>
#include <arrow/c/helpers.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>

#include <exception>

#include "base/interrupt.h"
#include "rows/arrow_support.h"
#include "sql/sql.h"
#include "warehouse/warehouse.h"

namespace tidemark::duckdb {
namespace {

void require(State state, const char* action) {
  if (state != State::Success)
    throw Error(Fault::Warehouse, fmt::format("DuckDB cannot {}", action));
}

Database* open_in_memory() {
  Handle<Config, duckdb_destroy_config> config;
  require(duckdb_create_config(std::out_ptr(config)), "start");
  for (const char* option : {"autoinstall_known_extensions", "autoload_known_extensions"}) {
    require(duckdb_set_config(config.get(), option, "false"), "be configured");
  }
  Database* database = nullptr;
  require(duckdb_open_ext(nullptr, &database, config.get(), nullptr), "start");
  return database;
}

Connection* connect_to(Database* database) {
  Connection* connection = nullptr;
  require(duckdb_connect(database, &connection), "connect");
  return connection;
}

[[noreturn]] void fail(std::string_view message) {
  throw_if_interrupted();
  // What follows a blank line is a stack trace, or a statement that is mostly not the user's.
  const std::string problem(trim(message.substr(0, message.find("\n\n"))));
  if (problem.starts_with("Parser Error") || problem.starts_with("Binder Error") ||
      problem.starts_with("Catalog Error")) {
    throw InvalidSql(problem);
  }
  std::string remedy;
  if (problem.contains("No space left") || problem.contains("File too large")) {
    remedy = "Free some space on the warehouse's disk, and run again.";
  } else if (problem.starts_with("Out of Memory")) {
    throw Error(Fault::Warehouse, problem.substr(0, problem.find('\n')),
                "Raise `memory` in tidemark.yml, and run again.");
  }
  throw Error(Fault::Warehouse, problem, remedy);
}

class ResultStream final : public RowStream {
 public:
  explicit ResultStream(Handle<Result, duckdb_destroy_arrow> result) : result_(std::move(result)) {
    ArrowSchema schema{};
    ArrowSchema* out = &schema;
    require(duckdb_query_arrow_schema(result_.get(), &out), "describe a result");
    schema_ = must(arrow::ImportSchema(&schema));
    for (const auto& field : schema_->fields()) columns_.push_back({.name = field->name()});
  }

  [[nodiscard]] const Columns& columns() const override { return columns_; }

  Batch next() override {
    ArrowArray array{};
    ArrowArray* out = &array;
    require(duckdb_query_arrow_array(result_.get(), &out), "fetch a result");
    return array.release == nullptr ? nullptr : must(arrow::ImportRecordBatch(&array, schema_));
  }

 private:
  Handle<Result, duckdb_destroy_arrow> result_;
  std::shared_ptr<arrow::Schema> schema_;
  Columns columns_;
};

/// Ends quietly when its stream throws: an error inside DuckDB would abort the transaction.
class QuietReader final : public arrow::RecordBatchReader {
 public:
  explicit QuietReader(RowStream& rows) : rows_(rows), schema_(arrow_schema(rows.columns())) {}

  [[nodiscard]] std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(Batch* batch) override {
    batch->reset();
    try {
      if (!failure_) *batch = rows_.next();
    } catch (...) {
      failure_ = std::current_exception();
    }
    return arrow::Status::OK();
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  RowStream& rows_;
  std::shared_ptr<arrow::Schema> schema_;
  std::exception_ptr failure_;
};

}  // namespace

Session::Session() : Session(Handle<Database, duckdb_close>(open_in_memory())) {}

Session::Session(std::shared_ptr<Database> database)
    : database_(std::move(database)),
      connection_(connect_to(database_.get())),
      on_interrupt_(interruption(), [this] { duckdb_interrupt(connection_.get()); }) {}

Handle<Result, duckdb_destroy_arrow> Session::run(const std::string& sql) {
  Handle<Result, duckdb_destroy_arrow> result;
  const State state = duckdb_query_arrow(connection_.get(), sql.c_str(), std::out_ptr(result));
  if (state != State::Success) fail(duckdb_query_arrow_error(result.get()));
  return result;
}

std::int64_t Session::execute(const std::string& sql) {
  ResultStream result(run(sql));
  if (names_of(result.columns()) != Names{"Count"}) return 0;
  const auto counts = read_integers(result);
  return counts.empty() ? 0 : counts[0][0].value_or(0);
}

Stream Session::query(const std::string& sql) { return std::make_unique<ResultStream>(run(sql)); }

std::uint64_t Session::count_statements(const std::string& sql) const {
  Handle<Statements, duckdb_destroy_extracted> statements;
  return duckdb_extract_statements(connection_.get(), sql.c_str(), std::out_ptr(statements));
}

std::int64_t Session::execute_over(RowStream& rows,
                                   const std::function<std::string(const std::string&)>& over) {
  // All connections share the view's schema.
  const std::string view = fmt::format("tidemark:incoming:{}", fmt::ptr(this));
  Names typed;
  for (const Column& column : rows.columns()) {
    typed.push_back(
        fmt::format("CAST({0} AS {1}) AS {0}", sql::quote(column.name), column.type.name()));
  }
  const auto reader = std::make_shared<QuietReader>(rows);
  ArrowArrayStream stream{};
  must(arrow::ExportRecordBatchReader(reader, &stream));
  const std::unique_ptr<ArrowArrayStream, void (*)(ArrowArrayStream*)> owner(
      &stream, ArrowArrayStreamRelease);
  require(duckdb_arrow_scan(connection_.get(), view.c_str(), &stream), "read a stream");
  const std::int64_t written =
      execute(over(fmt::format("(SELECT {} FROM {})", join(typed), sql::quote(view))));
  execute("DROP VIEW " + sql::quote(view));
  reader->rethrow();
  return written;
}

}  // namespace tidemark::duckdb
