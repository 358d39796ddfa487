#pragma once

#include <memory>

#include "warehouse/dialect.h"

namespace tidemark::postgres {

/// For a session whose time zone is `zone`.
std::unique_ptr<Dialect> make_dialect(const Zone& zone);

}  // namespace tidemark::postgres
