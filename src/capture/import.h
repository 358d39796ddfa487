#pragma once

#include "base/progress.h"
#include "model/work.h"

namespace tidemark {

/// Reads the old table that the dimension at work imports, unless it has done so. `real` is set if
/// only the columns are to be checked, and has the states of the real warehouse.
void import_history(Work& work, const DimensionSpec& spec, const States* real, Progress& progress);

}  // namespace tidemark
