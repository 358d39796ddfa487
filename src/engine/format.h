// The tables and views that every warehouse has, and the version of their layout.
#pragma once

#include "warehouse/warehouse.h"

namespace tidemark {

/// Raise it, and add a migration, whenever an older release could misread what is stored.
inline constexpr int kFormatVersion = 1;

/// Fails if `version` is that of a newer release.
void require_known_format(std::int64_t version);

/// Whether tidemark has set the warehouse up. Fails if a newer release did.
bool is_set_up(Warehouse& db);

/// Inside a transaction.
void set_up(Warehouse& db);

}  // namespace tidemark
