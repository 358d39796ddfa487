// The files of assets/, which are built into the program.
#pragma once

#include <span>
#include <string_view>

namespace tidemark::serve {

struct Asset {
  std::string_view name;
  std::string_view type;  ///< Empty for a template, which is not served as it is.
  std::string_view content;
};

std::span<const Asset> assets();

/// The file that is served at this path, or null.
const Asset* find_asset(std::string_view path);

}  // namespace tidemark::serve
