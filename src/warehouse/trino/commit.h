// Trino commits one table at a time. So the statements of a transaction are first noted in a view,
// which is its one atomic step, and then carried out. The next run finishes what a crash cut short.
#pragma once

#include <string>
#include <vector>

#include "warehouse/trino/catalog.h"

namespace tidemark::trino {

/// What brings one table or view up to date.
struct Write {
  std::string statement;
  std::string repeatable;  ///< Has the same effect, whether or not that has run.
  /// It changes the ledger. Where no rows go with such writes, to lose the last ones does no harm.
  bool only_records = false;
};

/// If this throws, the transaction may or may not count: only finish_commit() can tell.
void commit(Client& client, const Catalog& catalog, const std::vector<Write>& writes);

/// Carries out a commit that was noted, if there is one. Returns whether there was.
bool finish_commit(Client& client, Catalog& catalog);

}  // namespace tidemark::trino
