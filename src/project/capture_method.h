#pragma once

#include <string_view>

#include "project/project.h"

namespace tidemark {

/// As the project file spells it.
std::string_view name_of(Capture method);

}  // namespace tidemark
