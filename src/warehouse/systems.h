// What open_warehouse() chooses between, and what they share.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "warehouse/warehouse.h"

namespace tidemark {

namespace duckdb {
std::unique_ptr<Warehouse> open_warehouse(const Project& project, Access access,
                                          Progress& progress);
}  // namespace duckdb

namespace postgres {
std::unique_ptr<Warehouse> open_warehouse(const Project& project, Access access,
                                          Progress& progress);
bool warehouse_exists(const Project& project);
}  // namespace postgres

namespace trino {
std::unique_ptr<Warehouse> open_warehouse(const Project& project, Access access,
                                          Progress& progress);
bool warehouse_exists(const Project& project);
}  // namespace trino

/// Calls `take` until it has the warehouse, for 30 seconds at most. While another has it, `take`
/// says who.
void wait_for_turn(const std::string& warehouse, Progress& progress,
                   const std::function<std::optional<std::string>()>& take);

}  // namespace tidemark
