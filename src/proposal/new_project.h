// Writing a first tidemark.yml. Neither function replaces one, or leaves half of one behind.
#pragma once

#include <filesystem>
#include <string>

#include "base/progress.h"
#include "proposal/star.h"

namespace tidemark::proposal {

struct Proposal {
  Star star;
  std::string missing_variable;  ///< See Address.
};

/// Surveys the source, chooses a star, and writes it down.
Proposal propose_project(const std::string& url, const std::filesystem::path& folder,
                         Progress& progress);

void start_project(const std::filesystem::path& folder);

}  // namespace tidemark::proposal
