#pragma once

#include "project/project.h"

namespace tidemark {

/// Fails if the export `step` would write `files` that another export writes too, or that a feed
/// from which it is made would load.
void refuse_clashes(const Project& project, const Step& step, const Names& files);

}  // namespace tidemark
