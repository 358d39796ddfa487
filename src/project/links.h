#pragma once

#include "project/project.h"

namespace tidemark {

/// Sets the system and the location that `url` names.
void locate(SourceSpec& source, const Word& url, const std::filesystem::path& folder);

/// Resolves the names by which steps refer to each other and to sources, fills in their
/// `inputs`, and refuses cycles and combinations that would give wrong results.
void link_steps(Project& project);

}  // namespace tidemark
