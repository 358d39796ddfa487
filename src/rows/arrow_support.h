#pragma once

#include <arrow/result.h>
#include <arrow/status.h>
#include <arrow/type_fwd.h>

#include <memory>
#include <utility>

#include "base/types.h"

namespace tidemark {

[[noreturn]] void throw_status(const arrow::Status& status);

/// For Arrow calls that fail only when memory runs out or the program is wrong.
inline void must(const arrow::Status& status) {
  if (!status.ok()) [[unlikely]] {
    throw_status(status);
  }
}

template <typename Value>
Value must(arrow::Result<Value> result) {
  must(result.status());
  return std::move(result).ValueUnsafe();
}

/// How columns travel: times in microseconds since 1970, UUIDs and JSON as text.
std::shared_ptr<arrow::Schema> arrow_schema(const Columns& columns);

}  // namespace tidemark
