#pragma once

#include <string>

#include "warehouse/warehouse.h"

namespace tidemark::duckdb {

/// The statement for Warehouse::unload().
std::string unload_statement(const Dialect& dialect, const std::string& rows, const Unloading& how,
                             const std::filesystem::path& path);

}  // namespace tidemark::duckdb
