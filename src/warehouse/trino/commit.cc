#include "warehouse/trino/commit.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/probe.h"
#include "sql/sql.h"

namespace tidemark::trino {
namespace {

TableName note() { return {.schema = std::string(kOwnSchemas.front()), .name = "committing"}; }

}  // namespace

void commit(Client& client, const Catalog& catalog, const std::vector<Write>& writes) {
  const bool needs_note = writes.size() > 1 && !std::ranges::all_of(writes, &Write::only_records);
  if (needs_note) {
    nlohmann::json statements;
    for (const Write& write : writes) statements.push_back(write.repeatable);
    client.execute(fmt::format("CREATE VIEW {} AS SELECT {} AS statements",
                               catalog.qualified(note()), sql::literal(statements.dump())));
  }
  for (const Write& write : writes) {
    client.execute(write.statement);
    if (needs_note) probe("write.within_commit");
  }
  if (needs_note) client.execute("DROP VIEW " + catalog.qualified(note()));
}

bool finish_commit(Client& client, Catalog& catalog) {
  if (!catalog.entries().contains(note())) return false;
  const Rows noted = client.rows("SELECT statements FROM " + catalog.qualified(note()));
  for (const auto& statement : nlohmann::json::parse(noted.at(0).at(0).text))
    client.execute(statement.get<std::string>());
  client.execute("DROP VIEW " + catalog.qualified(note()));
  catalog.forget();
  return true;
}

}  // namespace tidemark::trino
