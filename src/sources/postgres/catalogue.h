#pragma once

#include "postgres/connection.h"
#include "sources/source.h"

namespace tidemark::postgres {

Relation describe(Connection& connection, const FeedSpec& feed);

}  // namespace tidemark::postgres
