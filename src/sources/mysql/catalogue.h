#pragma once

#include "sources/mysql/connection.h"
#include "sources/mysql/shape.h"

namespace tidemark::mysql {

/// The condition that finds a table's rows in information_schema.
std::string of_table(const Relation& relation);

/// A column's `native` is one of timestamp, float and bit, or empty.
Relation describe(Connection& connection, const FeedSpec& feed);

/// When the table was created, or last rebuilt.
std::string birth_of(Connection& connection, const Relation& relation);

Shape shape_of(Connection& connection, const Relation& relation);
std::string to_text(const Shape& shape);
Shape shape_from(std::string_view text);

/// Refuses views, system-versioned tables and engines without transactions.
void require_plain_table(Connection& connection, const Relation& relation);

}  // namespace tidemark::mysql
