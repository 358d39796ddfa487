#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

namespace tidemark::serve {

/// The folder `.tidemark` of a project, held against a second server for as long as this lives.
class Home {
 public:
  explicit Home(const std::filesystem::path& project_folder);

  /// From the environment, or else from a file that is made on first use.
  [[nodiscard]] std::string token() const;
  [[nodiscard]] std::string token_origin() const;

 private:
  std::filesystem::path folder_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};
};

}  // namespace tidemark::serve
