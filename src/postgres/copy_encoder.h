#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rows/row_stream.h"

namespace tidemark::postgres {

/// Turns Arrow batches into binary COPY data, with each column as its type_name(). It knows
/// nothing of connections.
class CopyEncoder {
 public:
  /// The number of a column, or the bytes of a field that all rows share, its length included.
  using Part = std::variant<std::size_t, std::string>;

  static constexpr std::string_view kHeader{"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19};
  static constexpr std::string_view kTrailer = "\377\377";

  CopyEncoder(Columns columns, std::vector<Part> row)
      : columns_(std::move(columns)), row_(std::move(row)) {}

  /// Gives the rows to `send`, in pieces that end where rows end. A value that PostgreSQL's type
  /// cannot hold throws a Misfit.
  void encode(const Batch& batch, const std::function<void(std::string_view)>& send) const;

 private:
  Columns columns_;
  std::vector<Part> row_;
};

}  // namespace tidemark::postgres
