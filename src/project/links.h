#pragma once

#include "project/project.h"

namespace tidemark {

/// Sets the system and the location that `url` names.
void locate(SourceSpec& source, const Word& url, const std::filesystem::path& folder);

/// Resolves the names by which steps refer to each other and to sources, fills in their
/// `inputs`, and refuses cycles and combinations that would give wrong results.
void link_steps(Project& project);

/// A warning for each step that counts the rows of an SQL table, if neither that nor its feeds say
/// `deletes`. It is no error, since only the query's author knows which inputs give the rows.
Names warnings_of_unsaid_deletes(const Project& project);

}  // namespace tidemark
