#pragma once

#include "sources/sqlite/database.h"
#include "sources/triggers.h"

namespace tidemark::sqlite {

std::unique_ptr<Triggers> triggers(Database& database, const Zone& zone);

}  // namespace tidemark::sqlite
