#pragma once

#include "base/progress.h"
#include "warehouse/trino/catalog.h"

namespace tidemark::trino {

/// Merges the small files of tidemark's tables, and removes old snapshots and the files that
/// nothing needs. No row changes. A table that cannot be tidied is reported, and left as it is.
void tidy(Client& client, Catalog& catalog, const Address& address, Progress& progress);

}  // namespace tidemark::trino
