#pragma once

#include <cstdint>
#include <optional>

#include "base/transcoder.h"
#include "rows/bytes.h"
#include "sources/mysql/shape.h"
#include "sources/recording.h"

namespace tidemark::mysql {

/// Reads one column's values from row events.
class ColumnCodec {
 public:
  /// `type` is the column's in a table map. Takes what belongs to it from the map's `metadata`.
  ColumnCodec(std::uint8_t type, LittleEndian& metadata, const ColumnShape& shape);

  /// False for a type whose values cannot even be skipped.
  [[nodiscard]] bool is_readable() const;
  /// Takes a value from `in`. One that cannot be spelled as the server would is added as unknown.
  void read(LittleEndian& in, Image& row);

 private:
  void read_integer(LittleEndian& in, std::size_t size, Image& row) const;
  void add_labels(std::uint64_t number, Image& row) const;
  void add_string(std::string_view bytes, Image& row);

  std::uint8_t type_;
  unsigned size_ = 0;    // In bytes: of the longest value, or of a value's length.
  unsigned digits_ = 0;  // Decimal places.
  bool is_unsigned_;
  bool is_padded_;
  bool is_foreign_;
  bool is_uuid_;
  Names labels_;
  std::optional<Transcoder> to_utf8_;
};

}  // namespace tidemark::mysql
