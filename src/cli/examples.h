#pragma once

#include <string>
#include <string_view>

namespace tidemark::cli {

/// What a command's --help ends with; for the empty name, the program's. Empty if it has none.
std::string examples_of(std::string_view command);

}  // namespace tidemark::cli
