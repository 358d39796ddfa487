#include "rows/batch_builder.h"

#include <arrow/record_batch.h>

#include <utility>

namespace tidemark {

BatchBuilder::BatchBuilder(const Columns& columns) : schema_(arrow_schema(columns)) {
  for (const auto& field : schema_->fields()) {
    builders_.push_back(must(arrow::MakeBuilder(field->type())));
  }
}

Batch BatchBuilder::finish() {
  if (rows_ == 0) return nullptr;
  arrow::ArrayVector arrays;
  for (const auto& builder : builders_) {
    arrays.push_back(must(builder->Finish()));
    if (full()) must(builder->Reserve(rows_));
  }
  bytes_ = 0;
  return arrow::RecordBatch::Make(schema_, std::exchange(rows_, 0), std::move(arrays));
}

}  // namespace tidemark
