#pragma once

#include "rows/row_stream.h"

namespace tidemark {

/// The text columns in which hardly a value repeats, going by a sample of the first batch. Nothing
/// if the rows are few. `rows` is replaced by a stream that still gives all of them.
std::optional<Names> distinct_texts(Stream& rows);

}  // namespace tidemark
