// From a file on disk to text.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/transcoder.h"
#include "files/reader.h"

namespace arrow::io {
class InputStream;
}

namespace tidemark {

/// Fails once a file unpacks to far more than any real data does.
void limit_unpacking(const FileInput& input, std::int64_t unpacked);

/// A file's bytes, unpacked if its name says so.
class ByteInput {
 public:
  explicit ByteInput(const FileInput& input);

  /// Fills `buffer`, unless the file ends first. Returns the number of bytes.
  std::size_t read(char* buffer, std::size_t size);

 private:
  const FileInput& input_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  std::int64_t total_ = 0;
};

/// The file itself, or an unpacked copy, for formats that are not read from front to back.
LocalFile unpacked(const FileInput& input);

/// A window on a file as UTF-8, without its BOM and its first `skip` lines. It ends in a line
/// break.
class TextInput {
 public:
  /// With `raw`, the bytes are neither converted nor checked.
  explicit TextInput(const FileInput& input, bool raw = false);

  /// Valid until widen().
  [[nodiscard]] std::string_view window() const { return std::string_view(text_).substr(start_); }
  /// Adds to the window. False at the end of the file.
  bool widen();
  void consume(std::size_t bytes);

  /// The line on which the window begins.
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] std::int64_t lines_in(std::string_view text) const;
  /// Consumes a line, and gives it without its end. Valid until the next call.
  std::optional<std::string_view> next_line();

  [[nodiscard]] const std::string& skipped() const { return skipped_; }
  [[nodiscard]] Error too_long() const;

 private:
  void append_decoded(bool at_end);

  const FileInput& input_;
  ByteInput bytes_;
  Transcoder transcoder_;
  bool raw_;
  bool is_utf8_;
  std::string undecoded_;
  std::string text_;
  std::size_t start_ = 0;
  std::int64_t line_ = 1;
  char line_end_ = '\n';
  bool ended_ = false;
  std::string skipped_;
};

}  // namespace tidemark
