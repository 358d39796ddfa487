#pragma once

#include "sql/digest.h"

namespace tidemark::postgres {

const sql::Digests& digests(sql::Recipe recipe);

}  // namespace tidemark::postgres
