#pragma once

#include "project/project.h"

namespace tidemark {

/// Resolves the names by which steps refer to each other and to sources, fills in their
/// `inputs`, and refuses cycles and combinations that would give wrong results.
void link_steps(Project& project);

}  // namespace tidemark
