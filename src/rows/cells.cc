#include "rows/cells.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/decimal.h>
#include <arrow/util/string.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "rows/arrow_support.h"

namespace tidemark {
namespace {

using Form = Cell::Form;

Cell to_cell(const arrow::Array& array, std::int64_t row, const Zone& zone);

template <typename Array>
const Array& as(const arrow::Array& array) {
  return static_cast<const Array&>(array);
}

Cell number(std::string text) { return {.form = Form::Number, .text = std::move(text)}; }
Cell json_cell(std::string text) { return {.form = Form::Json, .text = std::move(text)}; }
Cell infinity(bool negative) { return Cell::of(negative ? "-infinity" : "infinity"); }

template <typename Float>
Cell float_cell(Float value) {
  if (std::isnan(value)) return Cell::of("NaN");
  if (std::isinf(value)) return Cell::of(value < 0 ? "-Infinity" : "Infinity");
  return number(fmt::to_string(value));
}

// Arrow's own formatting switches to an exponent for small values.
Cell decimal_cell(const arrow::Decimal128Array& array, std::int64_t row) {
  const auto scale =
      static_cast<std::size_t>(dynamic_cast<const arrow::DecimalType&>(*array.type()).scale());
  std::string digits = arrow::Decimal128(array.GetValue(row)).ToIntegerString();
  const bool negative = digits.starts_with('-');
  digits = fmt::format("{:0>{}}", digits.substr(negative ? 1 : 0), scale + 1);
  if (scale > 0) digits.insert(digits.size() - scale, ".");
  return number(negative ? "-" + digits : digits);
}

Cell date_cell(std::int32_t days) {
  constexpr auto kInfinite = std::numeric_limits<std::int32_t>::max();
  if (days >= kInfinite || days <= -kInfinite) return infinity(days < 0);
  return Cell::of(format_date(days));
}

Cell timestamp_cell(const arrow::TimestampArray& array, std::int64_t row, const Zone& zone) {
  constexpr auto kInfinite = std::numeric_limits<std::int64_t>::max();
  const auto& type = dynamic_cast<const arrow::TimestampType&>(*array.type());
  std::int64_t value = array.Value(row);
  if (value >= kInfinite || value <= -kInfinite) return infinity(value < 0);
  if (type.unit() == arrow::TimeUnit::NANO) value /= 1000;
  if (type.unit() == arrow::TimeUnit::MILLI) value *= 1000;
  if (type.unit() == arrow::TimeUnit::SECOND) value *= 1'000'000;
  return {.form = Form::Time,
          .text = type.timezone().empty() ? format_time(wall_time_at(value))
                                          : format_time(instant_at(value), zone)};
}

Cell interval_cell(arrow::MonthDayNanoIntervalType::MonthDayNanos value) {
  const std::chrono::hh_mm_ss time{Duration{value.nanoseconds / 1000}};
  std::string text = "P";
  const auto add = [&](std::int64_t count, char unit) {
    if (count != 0) text += std::to_string(count) + unit;
  };
  add(value.months / 12, 'Y');
  add(value.months % 12, 'M');
  add(value.days, 'D');
  if (value.nanoseconds == 0) return Cell::of(text == "P" ? "PT0S" : text);
  const int sign = time.is_negative() ? -1 : 1;
  text += 'T';
  add(sign * time.hours().count(), 'H');
  add(sign * time.minutes().count(), 'M');
  if (time.subseconds() == Duration{0}) {
    add(sign * time.seconds().count(), 'S');
  } else {
    text += fmt::format("{}{}.{:06}S", sign < 0 ? "-" : "", time.seconds().count(),
                        time.subseconds().count());
  }
  return Cell::of(text);
}

Cell blob_cell(std::string_view bytes) {
  return Cell::of("\\x" + fold_case(arrow::HexEncode(bytes)));
}

Cell list_cell(const arrow::Array& items, const Zone& zone) {
  Names parts;
  for (std::int64_t i = 0; i < items.length(); ++i) parts.push_back(to_cell(items, i, zone).json());
  return json_cell("[" + join(parts) + "]");
}

Cell struct_cell(const arrow::StructArray& array, std::int64_t row, const Zone& zone) {
  Names parts;
  for (int i = 0; i < array.num_fields(); ++i) {
    parts.push_back(Cell::of(array.type()->field(i)->name()).json() + ": " +
                    to_cell(*array.field(i), row, zone).json());
  }
  return json_cell("{" + join(parts) + "}");
}

Cell to_cell(const arrow::Array& array, std::int64_t row, const Zone& zone) {
  if (array.IsNull(row)) return {};
  switch (array.type_id()) {
    case arrow::Type::BOOL:
      return json_cell(fmt::to_string(as<arrow::BooleanArray>(array).Value(row)));
    case arrow::Type::INT32: return Cell::of(as<arrow::Int32Array>(array).Value(row));
    case arrow::Type::INT64: return Cell::of(as<arrow::Int64Array>(array).Value(row));
    case arrow::Type::FLOAT: return float_cell(as<arrow::FloatArray>(array).Value(row));
    case arrow::Type::DOUBLE: return float_cell(as<arrow::DoubleArray>(array).Value(row));
    case arrow::Type::DECIMAL128: return decimal_cell(as<arrow::Decimal128Array>(array), row);
    case arrow::Type::STRING: return Cell::of(as<arrow::StringArray>(array).GetString(row));
    case arrow::Type::BINARY: return blob_cell(as<arrow::BinaryArray>(array).GetView(row));
    case arrow::Type::DATE32: return date_cell(as<arrow::Date32Array>(array).Value(row));
    case arrow::Type::TIMESTAMP: return timestamp_cell(as<arrow::TimestampArray>(array), row, zone);
    case arrow::Type::TIME64:
      return Cell::of(format_time_of_day(Duration{as<arrow::Time64Array>(array).Value(row)}));
    case arrow::Type::INTERVAL_MONTH_DAY_NANO:
      return interval_cell(as<arrow::MonthDayNanoIntervalArray>(array).Value(row));
    case arrow::Type::LIST:
    case arrow::Type::MAP: return list_cell(*as<arrow::ListArray>(array).value_slice(row), zone);
    case arrow::Type::FIXED_SIZE_LIST:
      return list_cell(*as<arrow::FixedSizeListArray>(array).value_slice(row), zone);
    case arrow::Type::STRUCT: return struct_cell(as<arrow::StructArray>(array), row, zone);
    case arrow::Type::DICTIONARY: {
      const auto& coded = as<arrow::DictionaryArray>(array);
      return to_cell(*coded.dictionary(), coded.GetValueIndex(row), zone);
    }
    default:
      return {.form = arrow::is_integer(array.type_id()) ? Form::Number : Form::Text,
              .text = must(array.GetScalar(row))->ToString()};
  }
}

}  // namespace

std::int64_t Cell::integer(std::int64_t if_null) const {
  return null() ? if_null : std::stoll(text);
}

std::string Cell::json() const {
  if (null()) return "null";
  if (form == Form::Number || form == Form::Json) return text;
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string Cell::shown() const {
  if (null()) return "NULL";
  return form == Form::Text ? "'" + text + "'" : text;
}

Rows to_rows(const Batch& batch, const Zone& zone) {
  Rows rows(static_cast<std::size_t>(batch->num_rows()));
  for (const auto& array : batch->columns()) {
    for (std::int64_t index = 0; Row& row : rows) row.push_back(to_cell(*array, index++, zone));
  }
  return rows;
}

Rows to_rows(RowStream& stream, const Zone& zone) {
  Rows rows;
  while (const Batch batch = stream.next()) rows.append_range(to_rows(batch, zone));
  return rows;
}

std::string csv_line(const Row& row) {
  Names fields;
  for (const Cell& cell : row) {
    const bool is_plain = cell.null() || (!cell.text.empty() &&
                                          cell.text.find_first_of(",\"\r\n") == std::string::npos);
    fields.push_back(is_plain ? cell.text : delimited(cell.text, '"'));
  }
  return join(fields, ",");
}

std::string label(const Names& names, const Row& row) {
  Names parts;
  for (std::size_t i = 0; i < names.size(); ++i) parts.push_back(names[i] + "=" + row[i].shown());
  return join(parts);
}

}  // namespace tidemark
