#pragma once

#include <string>
#include <string_view>

#include "files/numbers.h"
#include "files/records.h"
#include "rows/batch_builder.h"

namespace tidemark {

/// Converts one column's fields. A row is taken whole or not at all, so a value is first read and
/// only then appended.
class FieldReader {
 public:
  /// `declared` is null for a field that is plain text.
  FieldReader(const FileInput& input, const FieldSpec* declared);

  /// After a complaint, the value is NULL. `field` must last until append().
  Complaint read(Field field);
  void append(arrow::ArrayBuilder& out) const;

  [[nodiscard]] bool has_mixed_marks() const { return numbers_.has_mixed_marks(); }

 private:
  Complaint convert(std::string_view text, bool by_machine);
  Complaint convert_time(std::string_view text, bool by_machine);

  const FileInput* input_;
  const FieldSpec* declared_;
  Kind kind_;
  NumberReader numbers_;

  bool null_ = true;
  std::string_view text_;
  std::int64_t integer_ = 0;  // Also booleans, days and microseconds.
  double double_ = 0;
  arrow::Decimal128 decimal_;
};

}  // namespace tidemark
