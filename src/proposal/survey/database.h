#pragma once

#include "base/progress.h"
#include "proposal/schema.h"
#include "sources/source.h"

namespace tidemark::proposal {

/// Reads the catalogue, and asks the rows what it leaves open. A table that cannot be read is
/// given an obstacle. Only tables of moderate size are ever scanned.
Schema survey_database(Source& source, const Word& name, Progress& progress);

}  // namespace tidemark::proposal
