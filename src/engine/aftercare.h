// What follows the last step of a run. Each part is noted in the warehouse until it is done, so
// that a later run finishes it after a crash.
#pragma once

#include "engine/ledger.h"

namespace tidemark {

/// In the caller's transaction: the warehouse's file must be written anew, without its old bytes.
void request_compaction(Warehouse& db, const Project& project);

/// Publishes the star if it has changed, and compacts the file if that was requested. After a
/// compaction, `db` is of no further use.
void finish_up(Warehouse& db, const Project& project, const Standings& standings,
               Progress& progress);

}  // namespace tidemark
