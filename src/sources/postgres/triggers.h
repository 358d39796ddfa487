#pragma once

#include "postgres/connection.h"
#include "sources/triggers.h"

namespace tidemark::postgres {

/// Change tables and trigger functions live in a schema that is named `subscriber`.
std::unique_ptr<Triggers> triggers(Connection& connection, const Zone& zone,
                                   const std::string& subscriber);

}  // namespace tidemark::postgres
