// Rows as text, for output and for the small answers that steer a run. Never for loading.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "rows/row_stream.h"

namespace tidemark {

struct Cell {
  enum class Form : std::uint8_t {
    Null,
    Number,
    Text,
    Time,  ///< ISO 8601, with a `T`.
    Json,  ///< Booleans, lists and structures.
  };

  Form form = Form::Null;
  std::string text;

  static Cell of(std::string text) { return {.form = Form::Text, .text = std::move(text)}; }
  static Cell of(std::int64_t number) {
    return {.form = Form::Number, .text = std::to_string(number)};
  }

  [[nodiscard]] bool null() const { return form == Form::Null; }
  [[nodiscard]] std::int64_t integer(std::int64_t if_null = 0) const;
  [[nodiscard]] bool truth() const { return text == "true"; }
  [[nodiscard]] std::string json() const;
  /// For a message: text is quoted, so that `a` and `a ` look different.
  [[nodiscard]] std::string shown() const;

  bool operator==(const Cell&) const = default;
};

using Row = std::vector<Cell>;
using Rows = std::vector<Row>;

/// Instants are written with the offset of `zone`.
Rows to_rows(const Batch& batch, const Zone& zone);
Rows to_rows(RowStream& stream, const Zone& zone);

/// NULL is an empty field, and empty text is `""`.
std::string csv_line(const Row& row);

/// `a=1, b='x'`, from the first cells of `row`.
std::string label(const Names& names, const Row& row);

}  // namespace tidemark
