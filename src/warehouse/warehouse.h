#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/progress.h"
#include "project/project.h"
#include "rows/row_stream.h"
#include "warehouse/dialect.h"

namespace tidemark {

/// Thrown for a statement that is wrong whatever the data: its syntax, names or types.
struct InvalidSql : Error {
  explicit InvalidSql(const std::string& problem) : Error(Fault::Warehouse, problem) {}
};

/// How rows are written to a file.
struct Unloading {
  Columns columns;
  FileFormat format = FileFormat::Parquet;
  Packing packing = Packing::None;
  bool tabs = false;
  std::map<std::string, std::string> notes;  ///< For a format that has room for them.
};

/// One connection. After a statement fails inside a transaction, only rollback() may follow.
class Warehouse {
 public:
  virtual ~Warehouse() = default;

  [[nodiscard]] virtual const Dialect& dialect() const = 0;

  /// Returns the number of rows written, by CREATE TABLE AS too.
  virtual std::int64_t execute(const std::string& statement) = 0;
  /// Runs exactly one statement.
  virtual Stream query(const std::string& select) = 0;
  /// The columns that `select` would give. It is not run.
  virtual Columns describe(const std::string& select) = 0;
  /// INSERT INTO `into` SELECT `values` FROM `rows`. If the stream throws, so does this; some rows
  /// may then have been inserted, and the transaction can go on.
  virtual std::int64_t ingest(const std::string& into, const std::string& values,
                              RowStream& rows) = 0;
  /// Writes `rows`, which may follow FROM, to a file on this machine.
  virtual void unload(const std::string& rows, const Unloading& how,
                      const std::filesystem::path& path) = 0;
  /// The tables and views of a schema; of the default schema if `schema` is empty.
  virtual Names tables(const std::string& schema) = 0;

  virtual void begin() = 0;
  /// Durable when it returns.
  virtual void commit() = 0;
  virtual void rollback() noexcept = 0;
};

enum class Access : std::uint8_t {
  Read,     ///< It must exist. Statements can reach nothing outside it.
  Write,    ///< It is created if need be, and closed to other runs.
  Scratch,  ///< An empty one of the same kind that leaves no trace.
};

/// Waits up to 30 seconds for whoever holds the warehouse, and says so.
std::unique_ptr<Warehouse> open_warehouse(const Project& project, Access access,
                                          Progress& progress);
bool warehouse_exists(const Project& project);
void require_warehouse(const Project& project);

}  // namespace tidemark
