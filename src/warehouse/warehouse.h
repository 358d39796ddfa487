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

/// A user's expression over the `columns` of a table that it may call `owner`.
struct Attempt {
  std::string expression;
  Type type;
  Columns columns;
  std::string owner;
};

/// What is known of the values that a table will get, by column.
struct Outlook {
  Names distinct;  ///< Text that hardly ever repeats.
  Names steady;    ///< Mostly the same as in the row before.
};

/// One connection. After a statement fails inside a transaction, only rollback() may follow.
class Warehouse {
 public:
  virtual ~Warehouse() = default;

  [[nodiscard]] virtual const Dialect& dialect() const = 0;

  /// Another connection of the same run, for writing other tables. Any thread may ask for one, and
  /// it must not outlive this one. Null if none is to be had.
  [[nodiscard]] virtual std::unique_ptr<Warehouse> sibling() const { return nullptr; }

  /// Takes the forms in statement.h. Returns the number of rows written, by CREATE TABLE AS too.
  /// A table that is replaced may keep the order of its columns.
  virtual std::int64_t execute(const std::string& statement) = 0;
  /// The same where rows are sure to be written, and nobody asks how many: to count may be slow.
  virtual void execute_uncounted(const std::string& statement) { execute(statement); }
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

  /// SQL for the expression's value, or NULL for a row on which it fails. Only as a whole item of a
  /// select list that nothing filters on: DuckDB mixes up rows where it is evaluated for some.
  virtual std::string attempt(const Attempt& attempt);

  /// Says that few rows of `table` will be looked for by these columns. Say so once it is loaded.
  virtual void prepare_search(const std::string& /*table*/, const Names& /*columns*/) {}
  /// Says that a table which was just created will be read and changed by ranges of that column.
  virtual void arrange_by_time(const std::string& /*table*/, const std::string& /*column*/) {}
  /// Spares a warehouse trying every way to pack the many rows that a table is about to get. The
  /// table must be empty, and may be created anew.
  virtual void expect(const std::string& /*table*/, const Outlook& /*outlook*/) {}

  virtual void begin() = 0;
  /// Whether writes are slow, and this transaction has made none: bookkeeping had better wait.
  [[nodiscard]] virtual bool prefers_to_stay_idle() const { return false; }
  /// Durable when it returns.
  virtual void commit() = 0;
  virtual void rollback() noexcept = 0;
  /// After the run of that number: the chores that the server does not do by itself.
  virtual void tidy_up(std::int64_t /*run*/) {}
};

enum class Access : std::uint8_t {
  Read,     ///< It must exist. Statements can reach nothing outside it.
  Write,    ///< It is created if need be, and closed to other runs.
  Scratch,  ///< An empty one of the same kind that leaves no trace.
  Shapes,   ///< The same, for trying statements out: it may drop the rows that it is given.
};

/// Waits up to 30 seconds for whoever holds the warehouse, and says so.
std::unique_ptr<Warehouse> open_warehouse(const Project& project, Access access,
                                          Progress& progress);
bool warehouse_exists(const Project& project);
void require_warehouse(const Project& project);

}  // namespace tidemark
