// What undo and forget have to do beside a file feed's journal.
#pragma once

#include <cstdint>

#include "model/work.h"

namespace tidemark {

/// After the journal was rewound: the files that came or changed from `run` on are loaded again
/// if they are still there.
void rewind_files(Work& work, std::int64_t run);

/// Erases what is forgotten from the rows that later files hide.
void forget_hidden_rows(Work& work);

}  // namespace tidemark
