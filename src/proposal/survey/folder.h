#pragma once

#include "base/progress.h"
#include "files/places/place.h"
#include "proposal/schema.h"

namespace tidemark::proposal {

/// Reads the data files in a place and in the folders just below it. Those whose names differ only
/// in numbers, and whose fields agree, are one table. One that cannot be read is given an obstacle.
Schema survey_folder(Place& place, Progress& progress);

}  // namespace tidemark::proposal
