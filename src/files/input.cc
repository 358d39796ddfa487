#include "files/input.h"

#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>
#include <arrow/util/utf8.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "base/interrupt.h"
#include "rows/arrow_support.h"

namespace tidemark {
namespace {

constexpr std::size_t kBlockSize = std::size_t{1} << 19;
constexpr std::string_view kBom = "\uFEFF";

template <typename Value>
Value checked(const FileInput& input, arrow::Result<Value> result) {
  if (result.ok()) return std::move(result).ValueUnsafe();
  throw input.error(0, "cannot be read: " + result.status().message(),
                    "Check that it arrived whole, and is packed as its name says.");
}

/// What to do about a file that begins with `start`, and is not text in its encoding.
const char* remedy_for(std::string_view start) {
  if (start.starts_with("\x1F\x8B") || start.starts_with("\x28\xB5\x2F\xFD"))
    return "It is packed, so its name must end in .gz or .zst.";
  if (start.starts_with("PK\x03\x04"))
    return "It is a zip archive. Unpack it, or say `format: xlsx` if it is a workbook.";
  if (start.starts_with("\xD0\xCF\x11\xE0"))
    return "It is an old or encrypted workbook. Save it as .xlsx or .csv, without a password.";
  if (start.starts_with("PAR1")) return "It is Parquet. Say `format: parquet`.";
  return "Give the feed the file's `encoding`, such as Windows-1252, UTF-16, GBK or Big5.";
}

}  // namespace

void limit_unpacking(const FileInput& input, std::int64_t unpacked) {
  constexpr std::int64_t kAlwaysAllowed = 1'000'000'000;
  constexpr std::uintmax_t kMostGrowth = 1000;
  if (unpacked > kAlwaysAllowed &&
      std::cmp_greater(unpacked, std::filesystem::file_size(input.file.path) * kMostGrowth)) {
    throw input.error(
        0,
        fmt::format("it unpacks to more than {} times its size, which is the limit", kMostGrowth),
        "If it is genuine, deliver it unpacked.");
  }
}

ByteInput::ByteInput(const FileInput& input)
    : input_(input), stream_(checked(input, arrow::io::ReadableFile::Open(input.file.path))) {
  const Packing packing = FileName(input.name).packing;
  if (packing == Packing::None) return;
  static const auto gzip = must(arrow::util::Codec::Create(arrow::Compression::GZIP));
  static const auto zstd = must(arrow::util::Codec::Create(arrow::Compression::ZSTD));
  stream_ = must(arrow::io::CompressedInputStream::Make(
      (packing == Packing::Gzip ? gzip : zstd).get(), stream_));
}

std::size_t ByteInput::read(char* buffer, std::size_t size) {
  throw_if_interrupted();
  const std::int64_t count =
      checked(input_, stream_->Read(static_cast<std::int64_t>(size), buffer));
  limit_unpacking(input_, total_ += count);
  return static_cast<std::size_t>(count);
}

LocalFile unpacked(const FileInput& input) {
  if (FileName(input.name).packing == Packing::None) return input.file;
  LocalFile copy = LocalFile::temporary();
  std::ofstream out(copy.path, std::ios::binary);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  ByteInput bytes(input);
  for (std::string block(kBlockSize, '\0'); !block.empty();) {
    block.resize(bytes.read(block.data(), block.size()));
    out << block;
  }
  out.close();
  return copy;
}

TextInput::TextInput(const FileInput& input, bool raw)
    : input_(input),
      bytes_(input),
      transcoder_(input.layout->encoding, "UTF-8"),
      raw_(raw),
      is_utf8_(same_name(input.layout->encoding, "UTF-8")) {
  arrow::util::InitializeUTF8();
  widen();

  if (window().starts_with(kBom)) consume(kBom.size());
  for (std::int64_t count = 0; count < input.layout->skip; ++count) {
    const auto line = next_line();
    if (!line) break;
    skipped_.append(*line).append("\n");
  }
}

void TextInput::append_decoded(bool at_end) {
  std::string_view rest = undecoded_;
  const std::size_t before = text_.size();
  bool valid = is_utf8_ || before > 0 || line_ > 1 || !rest.starts_with(kBom);
  if (raw_ || (is_utf8_ && arrow::util::ValidateUTF8(rest))) {
    text_ += std::exchange(rest, {});
  } else if (valid) {
    valid = transcoder_.convert(rest, text_) && (rest.empty() || !at_end);
  }
  // No text has a NUL, but UTF-16 that is taken for another encoding is full of them.
  const std::size_t fault = raw_ ? std::string::npos : text_.find('\0', before);
  if (!valid || fault != std::string::npos) {
    throw input_.error(line_ + lines_in(std::string_view(text_).substr(0, fault)),
                       "these bytes are not " + input_.layout->encoding + " text",
                       remedy_for(undecoded_));
  }
  undecoded_ = std::string(rest);
}

bool TextInput::widen() {
  if (ended_) return false;
  const bool is_first = text_.empty() && line_ == 1;
  text_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = undecoded_.size();
  undecoded_.resize(kept + kBlockSize);
  undecoded_.resize(kept + bytes_.read(&undecoded_[kept], kBlockSize));
  ended_ = undecoded_.size() < kept + kBlockSize;
  append_decoded(ended_);
  if (is_first && std::ranges::count(text_, '\r') > 2 * std::ranges::count(text_, '\n'))
    line_end_ = '\r';
  if (ended_ && text_.ends_with('\x1A')) text_.pop_back();  // How DOS ends a file.
  if (ended_ && !text_.empty() && !text_.ends_with(line_end_)) text_ += line_end_;
  return true;
}

std::int64_t TextInput::lines_in(std::string_view text) const {
  std::int64_t count = 0;
  for (auto at = text.find(line_end_); at != std::string_view::npos;
       at = text.find(line_end_, at + 1))
    ++count;
  return count;
}

void TextInput::consume(std::size_t bytes) {
  line_ += lines_in(window().substr(0, bytes));
  start_ += bytes;
}

std::optional<std::string_view> TextInput::next_line() {
  std::size_t end = 0;
  while ((end = window().find(line_end_)) == std::string_view::npos) {
    if (window().size() > kLongestRecord) throw too_long();
    if (!widen()) return std::nullopt;
  }
  const std::string_view line = window().substr(0, end);
  start_ += end + 1;
  ++line_;
  return line.substr(0, line.find_last_not_of('\r') + 1);
}

Error TextInput::too_long() const {
  return input_.error(
      line_,
      fmt::format("the record is longer than {} MB, which is the limit", kLongestRecord >> 20),
      "Check `format`, and that the file has line breaks.");
}

}  // namespace tidemark
