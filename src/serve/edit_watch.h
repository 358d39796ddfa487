#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "serve/errand.h"

namespace tidemark::serve {

/// Throws unless the text is a project that can be served, as far as that shows without a source.
std::shared_ptr<const Edition> read_edition(std::string text, const std::filesystem::path& folder);

/// Notices edits of the project file, and judges them.
class EditWatch {
 public:
  explicit EditWatch(const Edition& in_use);

  /// Call it often. Returns the project once a sound edit has been made, and otherwise null.
  /// Throws what is wrong with an edit. It may take seconds, since it asks the sources.
  std::shared_ptr<const Edition> poll(Instant now);

 private:
  std::filesystem::path folder_;
  std::string seen_;
  std::optional<std::string> judged_;
  Instant judge_again_at_ = kEnd;
};

}  // namespace tidemark::serve
