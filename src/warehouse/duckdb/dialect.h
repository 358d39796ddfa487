#pragma once

#include <memory>

#include "warehouse/dialect.h"

namespace tidemark::duckdb {

/// The session's TimeZone must be `zone`.
std::unique_ptr<Dialect> make_dialect(const Zone& zone);

}  // namespace tidemark::duckdb
