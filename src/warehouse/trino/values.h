// Trino's types and values, and ours.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "rows/row_stream.h"

namespace tidemark::trino {

/// The type of an Iceberg column that holds such values. Intervals and JSON are text there.
std::string type_name(const Type& type);
/// The type that Trino, or standard SQL, calls so.
Type type_named(std::string_view name);

/// The `data` of a page: an array of rows. A value of a type with no Kind becomes text.
Batch to_batch(const nlohmann::json& rows, const Columns& columns);

}  // namespace tidemark::trino
