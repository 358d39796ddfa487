#pragma once

#include <cstdint>

#include "capture/feed.h"
#include "sources/recorder.h"

namespace tidemark {

struct Events {
  Temp table;  ///< See model/replay.h.
  bool truncates = false;
  bool removes = false;
  /// How many more rows came than went, since the last truncation.
  std::int64_t growth = 0;
};

/// Decodes a recording into the warehouse. A change that it does not hold whole is left out, and
/// noted in it as a gap.
Events load_events(const Feed& feed, Recording& recording, const Spelling& spelling);

}  // namespace tidemark
