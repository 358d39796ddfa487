// How rows lie in staged files. Columns are numbered, times are microseconds and intervals are
// text, so that nothing depends on the settings of the Hive catalog.
#pragma once

#include <cstdint>
#include <filesystem>

#include "rows/row_stream.h"
#include "warehouse/dialect.h"

namespace tidemark::trino {

/// Writes `batch` and more of `rows`, up to a good size for a file. Returns how many rows that
/// were, and leaves the next batch in `batch`.
std::int64_t write_parquet(Batch& batch, RowStream& rows, const std::filesystem::path& path);

struct StagedColumns {
  StagedColumns(const Dialect& dialect, const Columns& columns);

  Names definitions;  ///< For a Hive table over the files.
  Names values;       ///< A select list that gives `columns` from that table.
};

}  // namespace tidemark::trino
