#pragma once

#include "sources/source.h"
#include "sources/sqlite/database.h"

namespace tidemark::sqlite {

std::vector<Names> tables(Database& database);
std::optional<Outline> outline(Database& database, const Relation& relation);

}  // namespace tidemark::sqlite
