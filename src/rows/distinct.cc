#include "rows/distinct.h"

#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>

#include <string_view>
#include <unordered_set>

namespace tidemark {
namespace {

constexpr std::int64_t kSample = 8192;

bool hardly_repeats(const arrow::BinaryArray& texts) {
  constexpr std::int64_t kMostRepeats = kSample / 20;
  std::unordered_set<std::string_view> seen;
  std::int64_t repeats = 0;
  for (std::int64_t row = 0; row < kSample && repeats <= kMostRepeats; ++row) {
    if (!seen.insert(texts.GetView(row)).second) ++repeats;
  }
  return repeats <= kMostRepeats;
}

}  // namespace

std::optional<Names> distinct_texts(Stream& rows) {
  const Columns columns = rows->columns();
  const Batch first = rows->next();
  rows = generated(columns, [held = std::optional(first), rest = std::move(rows)]() mutable {
    return held ? *std::exchange(held, std::nullopt) : rest->next();
  });
  if (!first || first->num_rows() < kSample) return std::nullopt;
  Names names;
  for (int index = 0; const Column& column : columns) {
    const auto texts = std::dynamic_pointer_cast<arrow::StringArray>(first->column(index++));
    if (texts && hardly_repeats(*texts)) names.push_back(column.name);
  }
  return names;
}

}  // namespace tidemark
