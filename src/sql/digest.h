#pragma once

#include <cstdint>
#include <string>

#include "base/types.h"

namespace tidemark::sql {

/// How rows are hashed. Each source uses one that it can follow, and warehouses follow both.
enum class Recipe : std::uint8_t {
  Md5,     ///< A float is written as the BIGINT that has the bits of its DOUBLE.
  Sha256,  ///< A float is written as the shortest text of its DOUBLE: 0.5, 3, 1e30, 1e-7.
};

/// What a database needs to compute the same row checksums as every other.
class Digests {
 public:
  virtual ~Digests() = default;

  [[nodiscard]] virtual Recipe recipe() const = 0;
  /// The value as text. Different values must never give the same text, here or in another
  /// database. Equal values should; where they do not, their rows are merely read again.
  [[nodiscard]] virtual std::string text(const std::string& value, const Type& type) const = 0;
  /// The first 60 bits of the hash of UTF-8 `text`, as a BIGINT.
  [[nodiscard]] virtual std::string hash(const std::string& text) const = 0;
  /// Integer division that rounds towards zero, as a BIGINT.
  [[nodiscard]] virtual std::string quotient(const std::string& value, std::int64_t by) const = 0;

  // These are standard SQL unless they are overridden.

  [[nodiscard]] virtual std::string name(const std::string& column) const;
  /// The number of characters of `text`, a colon and `text`; NULL for NULL.
  [[nodiscard]] virtual std::string counted(const std::string& text) const;
  /// The texts with `|` between them, and NULL as empty text.
  [[nodiscard]] virtual std::string joined(const Names& texts) const;
  /// The remainder of a division, as a BIGINT.
  [[nodiscard]] virtual std::string remainder(const std::string& value, std::int64_t by) const;
  /// An aggregate: the sum of BIGINTs, which may need more than 64 bits.
  [[nodiscard]] virtual std::string total(const std::string& value) const;
  /// The most values that may follow IN.
  [[nodiscard]] virtual std::int64_t longest_list() const { return 1'000'000; }
};

/// The hash of one row. It tells NULL from empty text, and where each value ends.
std::string row_hash(const Digests& digests, const Columns& columns);

/// An aggregate over row_hash() that does not depend on the order of the rows.
std::string checksum(const Digests& digests, const Columns& columns);

}  // namespace tidemark::sql
