#pragma once

#include "postgres/connection.h"
#include "sources/source.h"

namespace tidemark::postgres {

Relation describe(Connection& connection, const FeedSpec& feed);

/// Refuses views, foreign tables and tables that others inherit from.
void require_plain_table(Connection& connection, const Relation& relation);

}  // namespace tidemark::postgres
