#pragma once

#include "postgres/connection.h"
#include "sources/source.h"

namespace tidemark::postgres {

std::vector<Names> tables(Connection& connection);
std::optional<Outline> outline(Connection& connection, const Relation& relation);

}  // namespace tidemark::postgres
