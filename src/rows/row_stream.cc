#include "rows/row_stream.h"

#include <arrow/array/array_primitive.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>

#include <numeric>

#include "rows/arrow_support.h"

namespace tidemark {
namespace {

class Generated final : public RowStream {
 public:
  Generated(Columns columns, std::move_only_function<Batch()> next)
      : columns_(std::move(columns)), next_(std::move(next)) {}

  [[nodiscard]] const Columns& columns() const override { return columns_; }
  Batch next() override { return next_(); }

 private:
  Columns columns_;
  std::move_only_function<Batch()> next_;
};

}  // namespace

Stream generated(Columns columns, std::move_only_function<Batch()> next) {
  return std::make_unique<Generated>(std::move(columns), std::move(next));
}

Stream replayed(Columns columns, std::vector<Batch> batches) {
  return generated(std::move(columns),
                   [batches = std::move(batches), next = std::size_t{0}] mutable {
                     return next < batches.size() ? std::move(batches[next++]) : nullptr;
                   });
}

Stream buffered(Stream rows, Columns columns) {
  std::vector<Batch> batches;
  while (Batch batch = rows->next()) batches.push_back(std::move(batch));
  return replayed(std::move(columns), std::move(batches));
}

Stream numbered(Stream rows, std::string column, std::int64_t first) {
  Columns columns = rows->columns() + Columns{{.name = column, .type = {.kind = Kind::BigInt}}};
  return generated(
      std::move(columns), [rows = std::move(rows), column = std::move(column), first] mutable {
        Batch batch = rows->next();
        if (!batch) return batch;
        const std::int64_t count = batch->num_rows();
        const std::shared_ptr<arrow::Buffer> buffer = must(arrow::AllocateBuffer(count * 8));
        std::ranges::iota(buffer->mutable_span_as<std::int64_t>(), first);
        first += count;
        return must(batch->AddColumn(batch->num_columns(), column,
                                     std::make_shared<arrow::Int64Array>(count, buffer)));
      });
}

Stream observed(Stream rows, std::function<void(std::int64_t)> observer) {
  Columns columns = rows->columns();
  return generated(std::move(columns), [rows = std::move(rows), observer = std::move(observer)] {
    Batch batch = rows->next();
    if (batch) observer(batch->num_rows());
    return batch;
  });
}

std::vector<std::vector<std::optional<std::int64_t>>> read_integers(RowStream& rows) {
  std::vector<std::vector<std::optional<std::int64_t>>> result;
  while (const Batch batch = rows.next()) {
    const auto arrays = batch->columns();
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      auto& values = result.emplace_back();
      for (const auto& array : arrays) {
        values.push_back(dynamic_cast<const arrow::Int64Array&>(*array)[row]);
      }
    }
  }
  return result;
}

}  // namespace tidemark
