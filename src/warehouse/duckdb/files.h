// DuckDB files that are written whole beside their place, and then moved there.
#pragma once

#include <filesystem>
#include <string>

#include "warehouse/warehouse.h"

namespace tidemark::duckdb {

/// Throws if something is there that publish() did not write.
void require_replaceable(const std::filesystem::path& file);

/// Copies tables of any warehouse into `file`. Whoever has the old one open goes on reading that.
void publish(Warehouse& db, const Project& project, const Names& tables,
             const std::filesystem::path& file);

/// Replaces the file of `db` with a copy that has none of its deleted data, and in which
/// `statement` has run, unless that is empty. Afterwards `db` can only be closed.
void compact(Warehouse& db, const Project& project, const std::string& statement);

}  // namespace tidemark::duckdb
