#include "capture/readers.h"

#include <algorithm>

#include "base/probe.h"

namespace tidemark {

std::size_t Readers::count() {
  constexpr std::size_t kMostConnections = 4;  // The source has its own work to do.
  if (!std::exchange(has_asked_, true)) {
    const std::size_t wanted = std::min({most_, kMostConnections, relation_.stretches.size()});
    while (siblings_.size() + 1 < wanted) {
      auto sibling = source_.sibling(relation_);
      if (!sibling) break;
      probe("source.sibling");
      siblings_.push_back(std::move(sibling));
    }
  }
  return siblings_.size() + 1;
}

Stream Readers::read(Names queries, const Columns& columns) {
  if (queries.size() == 1) return source_.read(queries.front(), columns);
  const std::size_t parts = queries.size();
  return read_abreast(columns, parts, count(),
                      [this, columns, queries = std::move(queries)](auto part, auto lane) {
                        Source& reader = lane == 0 ? source_ : *siblings_[lane - 1];
                        return reader.read(queries[part], columns);
                      });
}

}  // namespace tidemark
