#pragma once

#include "base/progress.h"
#include "model/work.h"

namespace tidemark {

/// Loads the files of the feed at work that are new or have changed; if it is to be thorough or
/// was edited, all that are there.
void capture_files(Work& work, const FileFeedSpec& spec, Progress& progress);

/// Gives the feed its columns, but no rows. `past` is its state in the real warehouse, if any.
void capture_file_shape(Work& work, const FileFeedSpec& spec, const State* past);
/// Whether `step` is a file feed for which capture_file_shape() would download a file.
bool shape_needs_download(const Step& step, const State* past);

}  // namespace tidemark
