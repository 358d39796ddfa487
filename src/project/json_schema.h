#pragma once

#include <string>

namespace tidemark {

/// The grammar of the project file as a JSON Schema (draft 7), for editors.
std::string json_schema();

}  // namespace tidemark
