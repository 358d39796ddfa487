#pragma once

#include <memory>

#include "warehouse/dialect.h"

namespace tidemark::trino {

std::unique_ptr<Dialect> make_dialect(const Zone& zone);

}  // namespace tidemark::trino
