#pragma once

#include <string_view>

#include "rows/batch_builder.h"

namespace tidemark::postgres {

/// Turns binary COPY data into Arrow batches. It knows nothing of connections.
///
/// Each column must arrive as the PostgreSQL type that has the name of its Kind; UUIDs and JSON
/// as text. Malformed bytes throw an Error, and a value that its type cannot hold a Misfit.
/// After either, the decoder is of no further use.
class CopyDecoder {
 public:
  explicit CopyDecoder(const Columns& columns) : columns_(columns), builder_(columns) {}

  /// `data` must end where a row ends, as the server's messages do.
  void decode(std::string_view data);

  [[nodiscard]] bool full() const { return builder_.full(); }
  /// The rows since the last call, or null if there are none.
  Batch take() { return builder_.finish(); }

 private:
  Columns columns_;
  BatchBuilder builder_;
  bool past_header_ = false;
};

}  // namespace tidemark::postgres
