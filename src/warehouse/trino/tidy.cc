#include "warehouse/trino/tidy.h"

#include <fmt/format.h>

#include <ranges>

#include "sql/sql.h"

namespace tidemark::trino {

void tidy(Client& client, const Catalog& catalog, const Address& address,
          const std::set<TableName>& tables) {
  constexpr std::size_t kTablesInAQuery = 20;
  Names counts;
  for (const TableName& table : tables) {
    counts.push_back(fmt::format(
        R"(SELECT {0} FROM (SELECT committed_at, max(if(operation = 'replace', committed_at)) OVER () AS tidied
                            FROM {1})
           HAVING count_if(tidied IS NULL OR committed_at > tidied) >= {2})",
        sql::literal(catalog.qualified(table)),
        catalog.qualified({.schema = table.schema, .name = table.name + "$snapshots"}),
        address.tidy_after));
  }
  const std::string age = fmt::format("(retention_threshold => '{}s')",
                                      address.keep_snapshots / std::chrono::seconds{1});
  for (const auto some : counts | std::views::chunk(kTablesInAQuery)) {
    for (const Row& due : client.rows(join(Names(std::from_range, some), " UNION ALL "))) {
      for (const std::string& task :
           Names{"optimize", "expire_snapshots" + age, "remove_orphan_files" + age})
        client.execute(fmt::format("ALTER TABLE {} EXECUTE {}", due[0].text, task));
    }
  }
}

}  // namespace tidemark::trino
