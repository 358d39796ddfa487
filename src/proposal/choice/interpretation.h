#pragma once

#include "proposal/schema.h"

namespace tidemark::proposal {

/// Names the feeds, adds the links that names suggest, and gives each column its meaning.
/// Afterwards every link leads to a table that has a key and no obstacle, and every column's name
/// can stand anywhere in a project file.
Schema interpret(Schema schema);

}  // namespace tidemark::proposal
