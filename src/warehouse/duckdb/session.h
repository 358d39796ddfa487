#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "rows/row_stream.h"
#include "warehouse/duckdb/api.h"

namespace tidemark::duckdb {

template <typename Object, void (*Destroy)(Object**)>
struct Destroyer {
  void operator()(Object* object) const { Destroy(&object); }
};

template <typename Object, void (*Destroy)(Object**)>
using Handle = std::unique_ptr<Object, Destroyer<Object, Destroy>>;

/// A connection to an in-memory DuckDB, which never loads or downloads an extension.
/// Every call throws an Error of Fault::Warehouse, or of Fault::Interrupted after Ctrl-C.
class Session {
 public:
  /// To a DuckDB of its own.
  Session();
  /// Another connection to the same one.
  [[nodiscard]] Session sibling() const { return Session(database_); }

  std::int64_t execute(const std::string& sql);
  /// The columns have their names only. The stream must not outlive the session.
  Stream query(const std::string& sql);
  [[nodiscard]] std::uint64_t count_statements(const std::string& sql) const;

  /// Executes the statement that `over` makes around a subquery, which gives `rows` once.
  std::int64_t execute_over(RowStream& rows,
                            const std::function<std::string(const std::string&)>& over);

 private:
  explicit Session(std::shared_ptr<Database> database);

  Handle<Result, duckdb_destroy_arrow> run(const std::string& sql);

  std::shared_ptr<Database> database_;
  Handle<Connection, duckdb_disconnect> connection_;
  std::stop_callback<std::function<void()>> on_interrupt_;
};

}  // namespace tidemark::duckdb
