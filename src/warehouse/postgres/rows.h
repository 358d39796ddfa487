// Rows into and out of the warehouse, by binary COPY.
#pragma once

#include <cstdint>
#include <string>

#include "warehouse/postgres/session.h"

namespace tidemark::postgres {

/// Warehouse::query(). A `numeric` of no declared size is, in each batch, a decimal that holds all
/// of that batch's values, or else text. Types that have no Kind are text.
Stream read_rows(Session& session, const std::string& select);

/// `rows`, which may follow FROM, with one type for each of `columns` throughout.
Stream read_table(Session& session, const std::string& rows, Columns columns);

/// Warehouse::ingest(), into the target and columns of `insert`. `is_new` says that this
/// transaction created the table, so that nobody reads it yet.
std::int64_t write_rows(Session& session, const Statement& insert, const std::string& values,
                        RowStream& rows, bool is_new);

}  // namespace tidemark::postgres
