#include "files/field_reader.h"

#include <algorithm>
#include <limits>

#include "files/dates.h"

namespace tidemark {

FieldReader::FieldReader(const FileInput& input, const FieldSpec* declared)
    : input_(&input),
      declared_(declared),
      kind_(declared == nullptr ? Kind::Text : declared->type.kind),
      numbers_(declared == nullptr ? Type{} : declared->type, input.layout->decimal) {}

Complaint FieldReader::read(Field field) {
  const bool is_exact = field.form != Field::Form::Bare && kind_ == Kind::Text;
  text_ = declared_ == nullptr || is_exact ? field.text : trim_blanks(field.text);
  // After `, ` a quote is no longer at the start of its field, where the parser looks for it.
  if (field.form == Field::Form::Bare && text_.size() < field.text.size() && text_.size() >= 2 &&
      text_.starts_with('"') && text_.find('"', 1) == text_.size() - 1) {
    return read({.text = text_.substr(1, text_.size() - 2), .form = Field::Form::Quoted});
  }
  null_ = (text_.empty() && !is_exact) || std::ranges::contains(input_->layout->null_if, text_);
  if (null_ || kind_ == Kind::Text) return {};
  const Complaint complaint = convert(text_, field.form == Field::Form::Machine);
  null_ = !complaint.empty();
  return complaint;
}

Complaint FieldReader::convert(std::string_view text, bool by_machine) {
  switch (kind_) {
    case Kind::BigInt: return numbers_.read(text, by_machine, integer_);
    case Kind::Decimal: return numbers_.read(text, by_machine, decimal_);
    case Kind::Double: return numbers_.read(text, by_machine, double_);
    case Kind::Boolean: {
      static const Names spellings{"false", "true", "0", "1", "f", "t", "no", "yes", "n", "y"};
      const auto found = find_name(spellings, text);
      integer_ = static_cast<std::int64_t>(found.value_or(0) % 2);
      return found ? "" : "is neither true nor false";
    }
    default: return convert_time(text, by_machine);
  }
}

Complaint FieldReader::convert_time(std::string_view text, bool by_machine) {
  if (text == "infinity" || text == "-infinity") {
    integer_ = kind_ == Kind::Date ? std::numeric_limits<std::int32_t>::max()
                                   : std::numeric_limits<std::int64_t>::max();
    if (text.starts_with('-')) integer_ = -integer_;
    return {};
  }
  WrittenTime written;
  if (!by_machine || !read_time(text, {}, written).empty()) {
    if (const Complaint complaint = read_time(text, declared_->format, written); !complaint.empty())
      return complaint;
  }
  const Zone& zone = input_->zone;
  if (kind_ == Kind::TimestampTz) {
    integer_ = micros(written.instant(zone));
  } else if (kind_ == Kind::Timestamp) {
    integer_ = micros(written.offset ? zone.wall_time(written.instant(zone)) : written.time);
  } else {
    const auto day = std::chrono::floor<std::chrono::days>(written.time);
    if (day != written.time) return "has a time of day, which a date would lose";
    integer_ = day.time_since_epoch().count();
  }
  return {};
}

void FieldReader::append(arrow::ArrayBuilder& out) const {
  if (null_) return must(out.AppendNull());
  switch (kind_) {
    case Kind::Text: return tidemark::append<arrow::BinaryBuilder>(out, text_);
    case Kind::BigInt: return tidemark::append<arrow::Int64Builder>(out, integer_);
    case Kind::Decimal: return tidemark::append<arrow::Decimal128Builder>(out, decimal_);
    case Kind::Double: return tidemark::append<arrow::DoubleBuilder>(out, double_);
    case Kind::Boolean: return tidemark::append<arrow::BooleanBuilder>(out, integer_ != 0);
    case Kind::Date:
      return tidemark::append<arrow::Date32Builder>(out, static_cast<std::int32_t>(integer_));
    default: return tidemark::append<arrow::TimestampBuilder>(out, integer_);
  }
}

}  // namespace tidemark
