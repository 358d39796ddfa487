#pragma once

#include <filesystem>
#include <string>

#include "base/text.h"
#include "serve/log.h"

namespace tidemark::serve {

struct Options {
  std::string listen = "127.0.0.1:8433";
  Names hosts;  ///< Further names by which it may be reached.
};

/// Runs the project's jobs and answers requests, until the process is interrupted.
void serve(const std::filesystem::path& folder, const Options& options, const Log& log);

}  // namespace tidemark::serve
