#pragma once

#include <string>

#include "base/time.h"
#include "rows/row_stream.h"

namespace tidemark {

/// Adds a column `name` with the instants that the timestamps in `column` stand for, each brought
/// into the range from `first` to `last`. NULL becomes `last`.
Stream with_instants(Stream rows, const Column& column, const std::string& name, Instant first,
                     Instant last);

}  // namespace tidemark
