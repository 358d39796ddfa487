#pragma once

#include "base/progress.h"
#include "files/places/place.h"
#include "proposal/schema.h"

namespace tidemark::proposal {

/// Reads the files as one table, to learn its types and key. Leaves the patterns to the caller.
/// Throws if one cannot be read, or is unlike the first.
Table survey_file_set(Place& place, const Names& files, const std::string& name,
                      Progress& progress);

}  // namespace tidemark::proposal
