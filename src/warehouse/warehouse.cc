#include "warehouse/warehouse.h"

#include <fmt/format.h>

#include <thread>

#include "base/interrupt.h"
#include "warehouse/systems.h"

namespace tidemark {

using namespace std::chrono_literals;
using System = WarehouseSpec::System;

std::string Warehouse::attempt(const Attempt& attempt) {
  return fmt::format("TRY({})", attempt.expression);
}

void wait_for_turn(const std::string& warehouse, Progress& progress,
                   const std::function<std::optional<std::string>()>& take) {
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  for (bool said = false; const auto holder = take(); said = true) {
    if (!said)
      progress.notice(fmt::format("waiting up to 30 s for {}, held by {}", warehouse, *holder));
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error(Fault::Warehouse, fmt::format("{} is still held by {}", warehouse, *holder),
                  "Wait for that program to finish, or close it. A BI tool can keep a copy open "
                  "instead: add `publish: bi.duckdb` to the project.");
    }
    throw_if_interrupted();
    std::this_thread::sleep_for(50ms);
  }
}

bool warehouse_exists(const Project& project) {
  if (project.warehouse.system == System::Postgres) return postgres::warehouse_exists(project);
  if (project.warehouse.system == System::Trino) return trino::warehouse_exists(project);
  return std::filesystem::exists(project.warehouse.location);
}

void require_warehouse(const Project& project) {
  if (warehouse_exists(project)) return;
  const bool is_file = project.warehouse.system == System::DuckDb;  // A URL may hold a password.
  throw Error(
      Fault::Warehouse,
      "there is no warehouse at " + (is_file ? project.warehouse.location : "the project's URL"),
      "Load it first: tidemark run");
}

std::unique_ptr<Warehouse> open_warehouse(const Project& project, Access access,
                                          Progress& progress) {
  if (access == Access::Read) require_warehouse(project);
  if (project.warehouse.system == System::Postgres)
    return postgres::open_warehouse(project, access, progress);
  if (project.warehouse.system == System::Trino)
    return trino::open_warehouse(project, access, progress);
  return duckdb::open_warehouse(project, access, progress);
}

}  // namespace tidemark
