#pragma once

#include "model/work.h"

namespace tidemark {

/// Writes the export's files, if its input has changed. They appear before the step commits, so
/// after a crash they are written again under the same names. A rehearsal only counts the rows.
void update(Work& work, const ExportSpec& spec);

}  // namespace tidemark
