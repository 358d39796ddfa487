#include "warehouse/trino/parquet.h"

#include <arrow/array.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <fmt/format.h>
#include <parquet/arrow/writer.h>

#include <algorithm>

#include "base/interrupt.h"
#include "rows/batch_builder.h"
#include "rows/cells.h"
#include "sql/sql.h"

namespace tidemark::trino {
namespace {

using Array = std::shared_ptr<arrow::Array>;

Type staged_type(Type type) {
  using enum Kind;
  if (type.kind == Timestamp || type.kind == TimestampTz || type.kind == Time) type.kind = BigInt;
  if (type.kind == Interval || type.kind == Uuid || type.kind == Json) type.kind = Text;
  return type;
}

Columns staged_columns(const Columns& columns) {
  Columns staged;
  for (const Column& column : columns)
    staged.push_back({.name = fmt::format("c{}", staged.size()), .type = staged_type(column.type)});
  return staged;
}

template <typename Values>
void require_within(const arrow::Array& array, std::int64_t unit, const Column& column) {
  constexpr std::int64_t kFirstDay = -719'162;  // 0001-01-01
  constexpr std::int64_t kLastDay = 2'932'896;  // 9999-12-31
  for (const auto value : static_cast<const Values&>(array)) {
    if (value && (*value < kFirstDay * unit || *value >= (kLastDay + 1) * unit))
      throw Misfit(column, {.kind = Kind::Text}, "a time outside the years 1 to 9999");
  }
}

Array intervals_as_text(const Array& intervals) {
  const auto batch = arrow::RecordBatch::Make(arrow::schema({arrow::field("", intervals->type())}),
                                              intervals->length(), {intervals});
  arrow::StringBuilder texts;
  for (const Row& row : to_rows(batch, Zone{}))
    must(row[0].null() ? texts.AppendNull() : texts.Append(row[0].text));
  return must(texts.Finish());
}

Array staged(const Array& array, const Column& column) {
  switch (array->type_id()) {
    case arrow::Type::LIST: {
      const auto data = array->data()->Copy();
      const Array elements = staged(static_cast<const arrow::ListArray&>(*array).values(), column);
      data->type = arrow::list(elements->type());
      data->child_data = {elements->data()};
      return arrow::MakeArray(data);
    }
    case arrow::Type::DATE32: require_within<arrow::Date32Array>(*array, 1, column); return array;
    case arrow::Type::TIMESTAMP:
      require_within<arrow::TimestampArray>(*array, 86'400'000'000, column);
      [[fallthrough]];
    case arrow::Type::TIME64: return must(array->View(arrow::int64()));
    case arrow::Type::INTERVAL_MONTH_DAY_NANO: return intervals_as_text(array);
    default: return array;
  }
}

/// The inverse of staged(), for one value.
std::string restored(const Dialect& dialect, const std::string& value, Type type) {
  if (std::exchange(type.list, false))
    return fmt::format("transform({}, element -> {})", value, restored(dialect, "element", type));
  std::string time = dialect.from_micros(value);
  if (type.kind == Kind::TimestampTz) return time;
  const bool is_time = type.kind == Kind::Timestamp || type.kind == Kind::Time;
  return fmt::format("CAST({} AS {})", is_time ? time : value, dialect.type_name(type));
}

}  // namespace

std::int64_t write_parquet(Batch& batch, RowStream& rows, const std::filesystem::path& path) {
  constexpr std::int64_t kFileBytes = 128 << 20;
  const Columns& columns = rows.columns();
  const auto schema = arrow_schema(staged_columns(columns));
  const auto file = must(arrow::io::FileOutputStream::Open(path));
  const auto writer = must(parquet::arrow::FileWriter::Open(
      *schema, arrow::default_memory_pool(), file,
      parquet::WriterProperties::Builder().compression(parquet::Compression::SNAPPY)->build()));
  std::int64_t count = 0;
  for (; batch && must(file->Tell()) < kFileBytes; batch = rows.next()) {
    throw_if_interrupted();
    arrow::ArrayVector arrays;
    for (const Array& array : batch->columns())
      arrays.push_back(staged(array, columns[arrays.size()]));
    must(writer->WriteTable(*arrow::Table::Make(schema, arrays)));
    count += batch->num_rows();
  }
  must(writer->Close());
  must(file->Close());
  return count;
}

StagedColumns::StagedColumns(const Dialect& dialect, const Columns& columns) {
  for (const auto& [name, type, zone] : staged_columns(columns)) {
    const Column& column = columns[values.size()];
    definitions.push_back(name + " " + dialect.type_name(type));
    values.push_back(restored(dialect, name, column.type) + " AS " + sql::quote(column.name));
  }
}

}  // namespace tidemark::trino
