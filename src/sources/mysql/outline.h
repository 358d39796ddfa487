#pragma once

#include "sources/mysql/connection.h"

namespace tidemark::mysql {

std::vector<Names> tables(Connection& connection);
std::optional<Outline> outline(Connection& connection, const Relation& relation);

}  // namespace tidemark::mysql
