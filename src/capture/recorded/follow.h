#pragma once

#include "capture/feed.h"

namespace tidemark {

/// Thrown when a feed has to read its table, but the view only lies near its position. In a view
/// with exact terms it will succeed.
struct InexactView : Error {
  InexactView() : Error(Fault::Source, "the view of the source is not exact") {}
};

/// Captures by trigger, log or tracking: takes in the backlog, and then compares the table too if
/// that is due or the backlog may not be all.
void follow_record(const Feed& feed, SourceView& view);

}  // namespace tidemark
