#pragma once

#include <string>

#include "model/expressions.h"

namespace tidemark {

/// Makes the journal of the table at work tell what `pieces` tell of the keys in `scope`.
/// Changes are kept for as long as they agree; from the first that does not, they are withdrawn
/// and written anew. `single` promises that no key has more than one piece.
void write_history(Work& work, const std::string& pieces, const Scope& scope, bool single);

}  // namespace tidemark
