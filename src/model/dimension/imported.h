// The versions that a dimension took over from another warehouse. They come before all that is
// captured, and each stays a version of its own, since old facts refer to its key.
#pragma once

#include <string>

#include "base/progress.h"
#include "model/dimension/key_map.h"
#include "model/dimension/versions.h"

namespace tidemark {

/// Keeps `rows`, which are all those of the old table, for the dimension at work.
void adopt_versions(Work& work, const DimensionSpec& spec, const ImportSpec& import,
                    const Temp& rows, const Columns& columns, Progress& progress);

/// Ties the imported versions to their old keys.
void seed_keys(Work& work, KeyMap& keys);

/// The imported states of the members in `scope`, and then their captured `states`: the key,
/// `values`, `__from`, `__gone` and `__imported`.
std::string with_imported(Work& work, const Names& key, const Columns& values,
                          const std::string& states, const Scope& scope);

}  // namespace tidemark
