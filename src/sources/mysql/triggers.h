#pragma once

#include "sources/mysql/connection.h"
#include "sources/triggers.h"

namespace tidemark::mysql {

/// A change table lives beside the table that it serves.
std::unique_ptr<Triggers> triggers(Connection& connection);

}  // namespace tidemark::mysql
