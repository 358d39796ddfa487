#pragma once

#include <arrow/array/builder_base.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_decimal.h>
#include <arrow/array/builder_nested.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/array/builder_time.h>
#include <arrow/util/decimal.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "rows/arrow_support.h"
#include "rows/row_stream.h"

namespace tidemark {

/// Collects decoded values into batches of bounded size, laid out as arrow_schema() says.
class BatchBuilder {
 public:
  /// DuckDB writes whole row groups of this size straight to disk, without merging them first.
  static constexpr std::int64_t kMaxRows = 122'880;

  explicit BatchBuilder(const Columns& columns);

  arrow::ArrayBuilder& column(std::size_t index) { return *builders_[index]; }

  /// Call once every column has its value. `bytes` is roughly the row's size.
  void end_row(std::size_t bytes) {
    ++rows_;
    bytes_ += bytes;
  }

  [[nodiscard]] bool full() const { return rows_ >= kMaxRows || bytes_ >= kMaxBytes; }

  /// The rows since the last call, or null if there are none.
  Batch finish();

 private:
  static constexpr std::size_t kMaxBytes = std::size_t{32} << 20;

  std::shared_ptr<arrow::Schema> schema_;
  std::vector<std::unique_ptr<arrow::ArrayBuilder>> builders_;
  std::int64_t rows_ = 0;
  std::size_t bytes_ = 0;
};

/// Appends to a builder that the caller knows, from the column's type, to be a `Builder`.
template <typename Builder, typename Value>
void append(arrow::ArrayBuilder& builder, const Value& value) {
  auto& typed = static_cast<Builder&>(builder);
  if constexpr (std::is_base_of_v<arrow::BinaryBuilder, Builder>) {
    must(typed.Append(value));
  } else {
    if (typed.length() == typed.capacity()) must(typed.Reserve(1));
    typed.UnsafeAppend(value);
  }
}

}  // namespace tidemark
