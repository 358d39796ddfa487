// How a captured journal follows changes of its columns and key, without losing history.
#pragma once

#include "model/work.h"

namespace tidemark {

/// `declared`, with the spelling that the journal has, and with types that hold its history too.
Columns widened_by_history(const State& state, Columns declared);

/// The same, but after an edit of the entry a type narrows, if no stored value suffers.
Columns fit_to_history(Work& work, const Columns& declared);

/// Select items that give columns of these names those types.
Names casts(const Work& work, const Columns& columns);

/// Gives the journal these columns and this key (none for a bag), and creates it if need be.
/// A column that is left out is retired; a new one waits in `unfilled` for its values.
void reshape_journal(Work& work, const Columns& columns, const Names& key);

}  // namespace tidemark
