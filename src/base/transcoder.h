#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace tidemark {

/// Converts text between encodings, which have the names that iconv knows.
class Transcoder {
 public:
  Transcoder(const std::string& from, const std::string& to);

  /// Appends to `out` as much of `bytes` as converts, and removes that from them. False if it
  /// stopped at a wrong byte, and not at the end or in the middle of the last character.
  bool convert(std::string_view& bytes, std::string& out);

 private:
  std::shared_ptr<void> converter_;
};

}  // namespace tidemark
