#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "sources/source.h"

namespace tidemark {

/// The connections over which one feed's table is read, all in the same view of the source: up to
/// `most` if the table is large, as far as the source grants them.
class Readers {
 public:
  Readers(Source& source, const Relation& relation, std::size_t most)
      : source_(source), relation_(relation), most_(most) {}

  /// The first call opens the connections.
  std::size_t count();
  /// The rows of one query after those of the other. Drop the stream before the next call.
  Stream read(Names queries, const Columns& columns);

 private:
  Source& source_;
  const Relation& relation_;
  std::size_t most_;
  std::vector<std::unique_ptr<Source>> siblings_;
  bool has_asked_ = false;
};

}  // namespace tidemark
