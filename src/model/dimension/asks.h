// The keys and days that facts ask for are an input of the dimension, which runs before them.
#pragma once

#include <string>
#include <vector>

#include "model/journal.h"

namespace tidemark {

/// One way in which the rows of a feed or table name a dimension's members.
struct Ask {
  std::string label;  ///< Under which the dimension follows those rows.
  std::string input;
  Journal journal;
  Columns columns;
  const Role* role;
};

std::string ask_label(const FactSpec& fact, const Role& role);

/// The asks of the dimension at work, whose inputs have been loaded. It follows them from now on.
/// One that names a wrong column, or another number of them than `key_size`, is left to its fact
/// to report.
std::vector<Ask> follow_asks(Work& work, std::size_t key_size);

/// The asking rows that the dimension has not seen; all of them if it recomputes everything.
std::string unseen_rows(const Work& work, const Ask& ask, bool all);

}  // namespace tidemark
