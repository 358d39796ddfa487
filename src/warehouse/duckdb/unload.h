#pragma once

#include <string>

#include "warehouse/warehouse.h"

namespace tidemark::duckdb {

/// The statement for Warehouse::unload().
std::string unload_statement(const Dialect& dialect, const std::string& rows, const Unloading& how,
                             const std::filesystem::path& path);

/// For other warehouses, so that a file is the same whichever it comes from: writes `rows`, with
/// the types that they have, through a DuckDB in memory that keeps none of them.
void unload_stream(RowStream& rows, Unloading how, const std::filesystem::path& path);

}  // namespace tidemark::duckdb
