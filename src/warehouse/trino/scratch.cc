#include "warehouse/trino/scratch.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "sql/sql.h"
#include "warehouse/trino/parquet.h"
#include "warehouse/warehouse.h"

namespace tidemark::trino {
namespace {

constexpr std::string_view kHiveSchema = "tidemark_staging";

bool is_scratch(const TableName& table) {
  return table.schema == kOwnSchemas.front() && table.name.starts_with("scratch_") &&
         !table.name.contains("__");
}

std::unique_ptr<Place> open_staging(const Address& address) {
  using enum SourceSpec::System;
  return open_place({.name = {.text = "the staging place"},
                     .system = address.staging.starts_with("s3://") ? S3 : Folder,
                     .location = address.staging});
}

/// What Trino calls a folder at the staging place.
std::string location_of(const Address& address, const std::string& folder) {
  const std::string root = address.staging.starts_with("s3://")
                               ? address.staging.substr(0, address.staging.find('?'))
                               : "file://" + address.staging;
  return root + (root.ends_with('/') ? "" : "/") + folder;
}

}  // namespace

Scratch::Scratch(Client& client, Catalog& catalog, const Dialect& dialect, const Address& address,
                 std::string token)
    : client_(client),
      catalog_(catalog),
      dialect_(dialect),
      address_(address),
      token_(std::move(token)),
      prefix_("rows_" + fingerprint(address.server + address.catalog)),
      hive_schema_(fmt::format("{}.{}", sql::quote(address.staging_catalog), kHiveSchema)) {}

Stored Scratch::store(const std::string& select) {
  const std::string table = catalog_.private_name(fmt::format("scratch_{}_{}", token_, ++count_));
  tables_.push_back(table);
  const auto create = [&](const std::string& query) {
    return Stored{.relation = table,
                  .rows = client_.execute(fmt::format("CREATE TABLE {} AS {}", table, query))};
  };
  try {
    return create(select);
  } catch (const InvalidSql&) {
    // Iceberg lacks some of Trino's types. If that was not the trouble, this throws again.
    Names values;
    for (const auto& [name, type, zone] : client_.describe(select))
      values.push_back(
          fmt::format("CAST({0} AS {1}) AS {0}", sql::quote(name), dialect_.type_name(type)));
    return create(fmt::format("SELECT {} FROM ({})", join(values), select));
  }
}

std::int64_t Scratch::write_files(RowStream& rows, const std::string& folder) {
  std::int64_t count = 0;
  for (Batch batch = rows.next(); batch;) {
    if (count == 0) empty_folder(folders_.emplace_back(folder));
    place_->publish({fmt::format("{}/{}_{}.parquet", folder, token_, ++count_)},
                    [&](std::size_t /*only*/, const std::filesystem::path& path) {
                      count += write_parquet(batch, rows, path);
                    });
  }
  return count;
}

Stored Scratch::stage(RowStream& rows) {
  // Folders are used again, since S3 may keep a marker for each.
  const std::string folder = fmt::format("{}_{}", prefix_, folders_.size());
  const std::int64_t count = write_files(rows, folder);
  if (count == 0) return {};

  const std::string table = fmt::format("{}.{}_{}_{}", hive_schema_, prefix_, token_, ++count_);
  const StagedColumns staged(dialect_, rows.columns());
  const std::string create =
      fmt::format("CREATE TABLE {} ({}) WITH (format = 'PARQUET', external_location = {})", table,
                  join(staged.definitions), sql::literal(location_of(address_, folder)));
  try {
    client_.execute(create);
  } catch (const InvalidSql&) {
    client_.execute("CREATE SCHEMA IF NOT EXISTS " + hive_schema_);
    client_.execute(create);
  }
  tables_.push_back(table);
  // Files that Trino cannot see would be an empty table to it, and their rows lost in silence.
  if (client_.rows("SELECT count(*) FROM " + table).at(0).at(0).integer() != count) {
    throw Error(Fault::Warehouse,
                "Trino does not see the files at " + location_of(address_, folder),
                "Set `staging` to a place that all of its nodes reach under the same name.");
  }
  return {.relation = fmt::format("(SELECT {} FROM {})", join(staged.values), table),
          .rows = count};
}

void Scratch::empty_folder(const std::string& folder) {
  if (!place_) place_ = open_staging(address_);
  for (const std::string& file : place_->list(folder + "/"))
    place_->remove(fmt::format("{}/{}", folder, file));
  place_->remove(folder);
}

/// Iceberg's tables go first, since a Hive catalog may be set up to refuse.
void Scratch::clear() {
  Names tables = std::exchange(tables_, {});
  std::ranges::partition(tables,
                         [&](const auto& table) { return !table.starts_with(hive_schema_); });
  for (const std::string& folder : std::exchange(folders_, {})) empty_folder(folder);
  for (const std::string& table : tables) client_.execute("DROP TABLE IF EXISTS " + table);
}

bool Scratch::has_leftovers() {
  return std::ranges::any_of(catalog_.entries() | std::views::keys, is_scratch);
}

void Scratch::sweep() {
  std::erase_if(catalog_.entries(), [&](const auto& entry) {
    if (is_scratch(entry.first)) tables_.push_back(catalog_.qualified(entry.first));
    return is_scratch(entry.first);
  });
  for (const Row& row :
       client_.rows(fmt::format("SELECT table_name FROM {}.information_schema.tables "
                                "WHERE table_schema = '{}' AND starts_with(table_name, '{}')",
                                sql::quote(address_.staging_catalog), kHiveSchema, prefix_))) {
    tables_.push_back(hive_schema_ + "." + sql::quote(row[0].text));
  }
  if (!place_) place_ = open_staging(address_);
  if (address_.staging.starts_with("s3://") || std::filesystem::exists(address_.staging)) {
    for (const std::string& name : place_->list("")) {
      if (name.starts_with(prefix_)) folders_.push_back(name);
    }
  }
  clear();
}

}  // namespace tidemark::trino
