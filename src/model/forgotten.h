// The rows of a feed whose personal columns were erased. They are erased again whenever they come.
#pragma once

#include <string>

#include "model/work.h"

namespace tidemark {

/// A condition on a row with these `key` columns: that they have the values that the user typed.
std::string has_key(const Dialect& dialect, const Columns& key, const Names& values);

/// Notes the keys of `rows` as forgotten, and sets `personal` to NULL in all of their changes and
/// rejects. Returns the number of changes. Followers will recompute everything.
std::int64_t forget_rows(Work& work, const std::string& rows, const Names& personal);

/// `rows`, which have the columns of the feed at work, with NULL for what is forgotten.
Temp without_forgotten(Work& work, const Temp& rows);
/// Sets what is forgotten to NULL in a table with those columns. Returns the number of rows.
std::int64_t erase_forgotten(Work& work, const std::string& table);
/// The same in a table of a later step, by what the feed that the step comes from has forgotten.
void erase_feeds_forgotten(Work& work, const std::string& table);
void erase_forgotten_rejects(Work& work);

/// A condition on a row of the table at work: that its feed forgot something which `expression`
/// reads.
std::string lacks_forgotten(const Work& work, const Word& expression);

}  // namespace tidemark
