// YAML as a person would lay it out: with comments, few quotes, and long lists folded.
#pragma once

#include <string>
#include <string_view>

#include "proposal/star.h"

namespace tidemark::proposal::yaml {

// Each of these returns YAML, and takes plain text unless it says otherwise.

/// Reads back as `text`, as a key or a value, also between brackets.
std::string scalar(std::string_view text);
/// Like scalar(), but a `${NAME}` in it is left to be replaced.
std::string scalar_with_variables(std::string_view text);
std::string list(const Names& items);
/// A list of names and `name: value` entries.
std::string list(const Entries& entries);
std::string mapping(const Entries& entries);
/// A mapping of entries that are YAML already.
std::string braces(const Names& entries);

/// Lines that are nested by `depth`.
class Writer {
 public:
  void blank_line();
  void comment(int depth, std::string_view text);
  /// `key: value`, of which the value is YAML already. It is folded if it is long.
  void entry(int depth, std::string_view key, const std::string& value = {},
             std::string_view remark = {});
  /// An item of a list, which is YAML already.
  void item(int depth, const std::string& value);
  /// An entry that takes effect once its `#` is removed.
  void offer(int depth, std::string_view key, const std::string& value);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void fold(int depth, const std::string& start, std::string_view value);

  std::string text_;
};

}  // namespace tidemark::proposal::yaml
