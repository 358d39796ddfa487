#include "rows/arrow_support.h"

#include <arrow/type.h>

#include <stdexcept>

namespace tidemark {
namespace {

std::shared_ptr<arrow::DataType> element_type(const Type& type) {
  switch (type.kind) {
    case Kind::Boolean: return arrow::boolean();
    case Kind::SmallInt: return arrow::int16();
    case Kind::Integer: return arrow::int32();
    case Kind::BigInt: return arrow::int64();
    case Kind::Decimal: return arrow::decimal128(type.precision, type.scale);
    case Kind::Real: return arrow::float32();
    case Kind::Double: return arrow::float64();
    case Kind::Date: return arrow::date32();
    case Kind::Timestamp: return arrow::timestamp(arrow::TimeUnit::MICRO);
    case Kind::TimestampTz: return arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    case Kind::Time: return arrow::time64(arrow::TimeUnit::MICRO);
    case Kind::Interval: return arrow::month_day_nano_interval();
    case Kind::Blob: return arrow::binary();
    default: return arrow::utf8();
  }
}

}  // namespace

void throw_status(const arrow::Status& status) { throw std::runtime_error(status.ToString()); }

std::shared_ptr<arrow::Schema> arrow_schema(const Columns& columns) {
  arrow::FieldVector fields;
  for (const Column& column : columns) {
    const auto element = element_type(column.type);
    fields.push_back(arrow::field(column.name, column.type.list ? arrow::list(element) : element));
  }
  return arrow::schema(fields);
}

}  // namespace tidemark
