#pragma once

#include "proposal/schema.h"

namespace tidemark::proposal {

/// Adds a link for each column that no foreign key covers, and whose name and type fit the key of
/// one table better than that of any other.
void guess_links(Schema& schema);

}  // namespace tidemark::proposal
