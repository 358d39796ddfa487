#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "rows/row_stream.h"

namespace tidemark::postgres {

/// Turns Arrow batches into binary COPY data, with each column as its type_name(). It knows
/// nothing of connections.
class CopyEncoder {
 public:
  static constexpr std::string_view kHeader{"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19};
  static constexpr std::string_view kTrailer = "\377\377";

  /// `row` has the numbers of the columns that are sent.
  CopyEncoder(Columns columns, std::vector<std::size_t> row)
      : columns_(std::move(columns)), row_(std::move(row)) {}

  /// Gives the rows to `send`, in pieces that end where rows end. A value that PostgreSQL's type
  /// cannot hold throws a Misfit.
  void encode(const Batch& batch, const std::function<void(std::string_view)>& send) const;

 private:
  Columns columns_;
  std::vector<std::size_t> row_;
};

}  // namespace tidemark::postgres
