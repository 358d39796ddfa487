#include "warehouse/trino/tidy.h"

#include <fmt/format.h>

#include <ranges>

#include "sql/sql.h"

namespace tidemark::trino {
namespace {

/// The private ones, and those of the star, each of which has a trail.
std::vector<TableName> own_tables(Catalog& catalog) {
  const std::string private_schema(kOwnSchemas.front());
  std::vector<TableName> tables;
  for (const auto& [table, entry] : catalog.entries()) {
    const TableName trail =
        catalog.locate({.schema = private_schema, .name = table.name + ":trail"});
    if (!entry.is_view && (table.schema == private_schema || catalog.entries().contains(trail)))
      tables.push_back(table);
  }
  return tables;
}

/// Gives the table's name, whether it was written since its files were merged, and whether it has
/// old snapshots. Gives no row if it has just one snapshot.
std::string survey(const Catalog& catalog, const TableName& table, std::int64_t seconds_kept) {
  return fmt::format(
      "SELECT {}, max_by(operation, committed_at) <> 'replace', "
      "min(committed_at) < date_add('second', -{}, now()) FROM {} HAVING count(*) > 1",
      sql::literal(catalog.qualified(table)), seconds_kept,
      catalog.qualified({.schema = table.schema, .name = table.name + "$snapshots"}));
}

}  // namespace

void tidy(Client& client, Catalog& catalog, const Address& address, Progress& progress) {
  constexpr std::size_t kTablesInAQuery = 20;
  const std::int64_t seconds_kept = address.keep_snapshots / std::chrono::seconds{1};
  const auto perform = [&](const std::string& table, const std::string& task) {
    try {
      client.execute(fmt::format("ALTER TABLE {} EXECUTE {}", table, task));
    } catch (const Error& error) {
      if (error.fault() != Fault::Warehouse) throw;
      progress.notice(fmt::format("could not tidy {}: {}", table, error.what()));
    }
  };
  Names surveys;
  for (const TableName& table : own_tables(catalog))
    surveys.push_back(survey(catalog, table, seconds_kept));
  for (const auto some : surveys | std::views::chunk(kTablesInAQuery)) {
    for (const Row& row : client.rows(join(Names(std::from_range, some), " UNION ALL "))) {
      if (row[1].truth()) perform(row[0].text, "optimize");
      if (!row[2].truth()) continue;
      for (const char* task : {"expire_snapshots", "remove_orphan_files"})
        perform(row[0].text, fmt::format("{}(retention_threshold => '{}s')", task, seconds_kept));
    }
  }
}

}  // namespace tidemark::trino
