#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/work.h"
#include "sql/digest.h"

namespace tidemark {

/// Deals a feed's rows into buckets of a few hundred, the same way in the source and in the
/// warehouse: by ranges of the key where that is an evenly spread integer, since an index can
/// then find a bucket, and otherwise by its hash.
class Buckets {
 public:
  /// Fitted to the rows `held` of the feed at work.
  Buckets(Work& work, const std::string& held);

  /// A row's bucket. It may be NULL if its key is.
  [[nodiscard]] std::string number(const sql::Digests& digests) const;
  /// Up to `parts` queries that count the `rows` of each bucket by the key's index, which is faster
  /// than grouping them. They miss keys outside the range of the held ones. None under hashing.
  [[nodiscard]] Names count_by_index(const std::string& rows, std::size_t parts) const;
  /// Whether a row is in one of these buckets.
  [[nodiscard]] std::string among(const sql::Digests& digests,
                                  std::vector<std::int64_t> buckets) const;

 private:
  Columns key_;
  std::int64_t count_;
  std::int64_t lowest_ = 0;
  std::int64_t highest_ = 0;
  std::int64_t width_ = 0;  // Of a range; 0 for hashing.
};

}  // namespace tidemark
