// Each kind of step has one algorithm: find the keys or periods that its inputs changed since its
// position, recompute those, and write the difference. On a first load all of them are dirty.
#pragma once

#include "model/work.h"

namespace tidemark {

void update(Work& work, const TableSpec& spec);
void update(Work& work, const SqlTableSpec& spec);
void update(Work& work, const DimensionSpec& spec);
void update(Work& work, const CalendarSpec& spec);
void update(Work& work, const FactSpec& spec);
void update(Work& work, const RollupSpec& spec);

}  // namespace tidemark
