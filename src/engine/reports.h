// The commands that only read the warehouse.
#pragma once

#include <functional>
#include <string>

#include "base/progress.h"
#include "project/project.h"
#include "rows/cells.h"

namespace tidemark {

struct Report {
  Names columns;
  Rows rows;
};

/// A row for each step of the project, loaded or not.
Report status(const Project& project, Progress& progress);

/// The versions of a dimension's member, or the changes of a feed's or a table's row.
Report history(const Project& project, const std::string& name, const Names& key,
               Progress& progress);

/// Runs a user's query, read-only, and hands its result to `consume`.
void query(const Project& project, const std::string& select,
           const std::function<void(RowStream&)>& consume, Progress& progress);

/// The rejects of a file feed, as a file that the feed can load. `file` chooses among its files.
std::string raw_rejects(const Project& project, const std::string& name, const std::string& file,
                        Progress& progress);

/// The query for the rejects of one step, or of all if `name` is empty.
std::string rejects_query(const Project& project, const std::string& name);

}  // namespace tidemark
