#pragma once

#include <filesystem>
#include <string>

#include "project/project.h"

namespace tidemark::proposal {

/// The source that the user named.
struct Address {
  /// `given` is a URL, perhaps with `${NAME}`s, or the path of a folder or a SQLite file. A path is
  /// looked for from the project's `folder` first, and then from the current one.
  Address(const std::string& given, const std::filesystem::path& folder);

  SourceSpec source;
  /// The URL for the project file. It never holds a password.
  std::string written;
  /// The environment variable that must be set to the URL, if `written` needs a new one.
  std::string missing_variable;
};

}  // namespace tidemark::proposal
