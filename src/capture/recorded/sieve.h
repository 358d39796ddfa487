#pragma once

#include <vector>

#include "capture/feed.h"
#include "sources/recorder.h"

namespace tidemark {

/// Whether each row of a recording meets the feed's `where`: for each entry the row before, then
/// the row after. Only the source can say, so the values that it mentions are sent back there.
/// A row whose values are unknown meets it. Empty if there is no `where`.
std::vector<bool> sieve(const Feed& feed, Recording& recording, const Spelling& spelling);

}  // namespace tidemark
