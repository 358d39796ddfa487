#pragma once

#include <arrow/util/decimal.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/types.h"

namespace tidemark {

/// Why a field's text is not a value of its type: a phrase that follows the text. Empty if it is.
using Complaint = std::string_view;

/// Reads the numbers of one column as people write them, and refuses what could mean two things.
/// It never rounds a decimal or an integer.
class NumberReader {
 public:
  NumberReader(Type type, std::optional<char> decimal_mark)
      : type_(std::move(type)), mark_(decimal_mark) {}

  /// `by_machine` text has a decimal point and no grouping.
  Complaint read(std::string_view text, bool by_machine, std::int64_t& value);
  Complaint read(std::string_view text, bool by_machine, arrow::Decimal128& value);
  Complaint read(std::string_view text, bool by_machine, double& value);

  /// Whether the column has shown both a decimal comma and a value like 1.234, which was read
  /// with a decimal point and so was probably misread.
  [[nodiscard]] bool has_mixed_marks() const { return saw_comma_ && saw_three_places_; }

 private:
  Complaint make_plain(std::string_view& text, bool by_machine);
  Complaint decimal_mark(std::string_view digits, char& mark);

  Type type_;
  std::optional<char> mark_;
  std::string plain_;
  bool saw_comma_ = false;
  bool saw_three_places_ = false;
};

}  // namespace tidemark
