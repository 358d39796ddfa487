#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <vector>

#include "files/places/place.h"
#include "rows/row_stream.h"

namespace tidemark {

/// Proves, as rows stream by, that their keys are unique and never NULL. The warehouse would need
/// a second pass for that, and memory for every key. This keeps a hash of each, on disk if they
/// are many.
class KeyWatch {
 public:
  /// `columns` are the stream's.
  KeyWatch(const Columns& columns, const Names& key);

  void see(const arrow::RecordBatch& batch);
  /// Call after the last batch. False does not mean that a key is bad: ask the warehouse then.
  bool proves_keys();

 private:
  using Hashes = std::vector<std::uint64_t>;

  /// The hashes that begin with one byte. Equal keys meet in one part, which is searched alone.
  struct Part {
    Hashes recent;
    std::vector<std::streamoff> pages;  ///< Where its earlier ones are in the file.
  };

  void spill(Part& part);

  std::vector<int> key_;
  bool in_doubt_ = false;
  std::array<Part, 256> parts_;
  std::fstream file_;
};

}  // namespace tidemark
