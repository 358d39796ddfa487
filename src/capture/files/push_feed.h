#pragma once

#include <functional>

#include "base/progress.h"
#include "model/work.h"

namespace tidemark {

/// Loads what waits in the inbox of the feed at work: each push exactly once, and each of its rows
/// as a change of its own. `commit` makes what has been done so far durable.
void capture_pushes(Work& work, const FileFeedSpec& spec, Progress& progress,
                    const std::function<void()>& commit);

/// Gives the feed its columns, but no rows. `past` is its state in the real warehouse, if any.
void capture_push_shape(Work& work, const FileFeedSpec& spec, const State* past);

}  // namespace tidemark
