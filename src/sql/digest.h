#pragma once

#include <cstdint>
#include <string>

#include "base/types.h"

namespace tidemark::sql {

/// What a database needs to compute the same row checksums as every other.
class Digests {
 public:
  virtual ~Digests() = default;

  /// The value as text. Different values must never give the same text, here or in another
  /// database. Equal values should; where they do not, their rows are merely read again.
  [[nodiscard]] virtual std::string text(const std::string& value, const Type& type) const = 0;
  /// The first 60 bits of the MD5 of UTF-8 `text`, as a BIGINT.
  [[nodiscard]] virtual std::string hash(const std::string& text) const = 0;
  /// Integer division that rounds towards zero.
  [[nodiscard]] virtual std::string quotient(const std::string& value, std::int64_t by) const = 0;
};

/// The hash of one row. It tells NULL from empty text, and where each value ends.
std::string row_hash(const Digests& digests, const Columns& columns);

/// An aggregate over row_hash() that does not depend on the order of the rows.
std::string checksum(const Digests& digests, const Columns& columns);

}  // namespace tidemark::sql
