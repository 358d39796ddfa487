#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/types.h"

namespace arrow {
class RecordBatch;
}

namespace tidemark {

using Batch = std::shared_ptr<arrow::RecordBatch>;

/// Rows in Arrow batches. Used by one thread at a time; may be dropped before its end.
class RowStream {
 public:
  virtual ~RowStream() = default;

  [[nodiscard]] virtual const Columns& columns() const = 0;
  /// Null at the end. A batch owns its buffers, and outlives the stream.
  virtual Batch next() = 0;
};

using Stream = std::unique_ptr<RowStream>;

/// Thrown by a stream that meets a value which its column's type cannot hold without loss.
/// The rows can be read again with the type that is `needed`.
struct Misfit : Error {
  Misfit(const Column& column, Type needed_type, const std::string& value)
      : Error(Fault::Data,
              "column '" + column.name + "' is " + column.type.name() + ", but holds " + value),
        name(column.name),
        needed(std::move(needed_type)) {}

  std::string name;
  Type needed;
};

/// A stream whose batches come from a function.
Stream generated(Columns columns, std::move_only_function<Batch()> next);

/// A stream of batches that are at hand.
Stream replayed(Columns columns, std::vector<Batch> batches);

/// Reads `rows` on a thread of its own, a few batches ahead. Its errors come out of next().
Stream read_ahead(Stream rows);

/// Opens a part. No two parts of one lane are open at once.
using PartOpener = std::function<Stream(std::size_t part, std::size_t lane)>;
/// The rows of the parts in order, while as many of them as there are `lanes` are read ahead.
Stream read_abreast(const Columns& columns, std::size_t parts, std::size_t lanes, PartOpener open);

/// Adds a BIGINT column that counts up from `first`.
Stream numbered(Stream rows, std::string column, std::int64_t first);

/// Tells `observer` the size of each batch.
Stream observed(Stream rows, std::function<void(std::int64_t)> observer);

/// Reads all of `rows`, which are `columns`, now, so that they outlive where they came from.
Stream buffered(Stream rows, Columns columns);

/// All rows of a stream of BIGINT columns.
std::vector<std::vector<std::optional<std::int64_t>>> read_integers(RowStream& rows);

}  // namespace tidemark
