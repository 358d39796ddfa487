#pragma once

#include "project/project.h"

namespace tidemark::proposal {

/// A message for each feed that will read far more than has changed, going by its source's
/// catalogue. Feeds and sources that cannot be read are passed over: `check` reports those itself.
Names warnings_of_slowness(const Project& project);

}  // namespace tidemark::proposal
