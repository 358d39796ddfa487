#pragma once

#include <string>

#include "serve/json.h"

namespace tidemark::serve {

/// Fills in the template of that name. Every value is escaped, and a template cannot opt out.
std::string render(const std::string& name, const Json& view);

}  // namespace tidemark::serve
