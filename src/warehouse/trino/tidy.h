#pragma once

#include <set>

#include "warehouse/trino/catalog.h"

namespace tidemark::trino {

/// For those of `tables` that have been written often since they were last tidied: merges small
/// files, and removes old snapshots and the files that nothing needs. No row changes.
void tidy(Client& client, const Catalog& catalog, const Address& address,
          const std::set<TableName>& tables);

}  // namespace tidemark::trino
