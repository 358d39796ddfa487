#pragma once

#include <string>

#include "postgres/connection.h"
#include "rows/row_stream.h"

namespace tidemark::postgres {

/// The rows of `select`, which gives each of `columns` its wire_type(). The connection is busy
/// until the stream has ended or is dropped.
Stream copy_out(Connection& connection, const std::string& select, const Columns& columns);

}  // namespace tidemark::postgres
