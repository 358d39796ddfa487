#pragma once

#include "capture/feed.h"

namespace tidemark {

/// Reads the rows that were stamped since the feed's position, and reconciles when that is due.
void capture_by_watermark(const Feed& feed, const WatermarkSpec& spec, const Survey& survey);

}  // namespace tidemark
