#include "sources/recording.h"

#include <fcntl.h>

#include <bit>
#include <filesystem>
#include <system_error>

#include "rows/bytes.h"

namespace tidemark {
namespace {

// A value is its size and its text. These sizes stand for the other forms.
constexpr std::uint32_t kNullSize = ~std::uint32_t{0};
constexpr std::uint32_t kUnknownSize = kNullSize - 1;

struct Header {
  Commit commit;
  std::uint64_t before = 0;
  std::uint64_t after : 56 = 0;
  std::uint64_t kind : 8 = 0;
};

void require(bool succeeded) {
  if (succeeded) return;
  throw Error(Fault::Warehouse,
              "cannot keep the source's changes in a temporary file: " +
                  std::generic_category().message(errno),
              "Make room in the temporary folder, or name another in TMPDIR.");
}

}  // namespace

void Image::add(Spelled value) {
  auto size = static_cast<std::uint32_t>(value.text.size());
  if (value.form != Spelled::Form::Value) {
    size = value.form == Spelled::Form::Null ? kNullSize : kUnknownSize;
  }
  bytes_.append(std::bit_cast<std::array<char, sizeof size>>(size).data(), sizeof size);
  bytes_.append(value.text);
}

void Image::unpack(SpelledRow& values) const {
  values.clear();
  for (Bytes<std::endian::native> in(bytes_); !in.rest().empty();) {
    const auto size = in.read<std::uint32_t>();
    if (size < kUnknownSize) {
      values.push_back({.text = in.take(size)});
    } else {
      values.push_back(size == kNullSize ? kNullValue : kUnknownValue);
    }
  }
}

void Recording::name_columns(const Names& names) {
  Image image;
  for (const std::string& name : names) image.add(name);
  add(Entry::Kind::Heading, {}, {}, image);
}

void Recording::add_change(const Commit& commit, const Image& before, const Image& after) {
  add(Entry::Kind::Change, commit, before, after);
}

void Recording::add_truncation(const Commit& commit) {
  add(Entry::Kind::Truncation, commit, {}, {});
}

void Recording::add(Entry::Kind kind, const Commit& commit, const Image& before,
                    const Image& after) {
  if (!file_) {
    const auto folder = std::filesystem::temp_directory_path();
    file_.reset(fdopen(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600), "w+"));
    require(file_ != nullptr);
  }
  const auto write = [&](const void* data, std::size_t size) {
    require(fwrite_unlocked(data, 1, size, file_.get()) == size);
    size_ += static_cast<std::int64_t>(size);
  };
  const Header header{.commit = commit,
                      .before = before.bytes_.size(),
                      .after = after.bytes_.size(),
                      .kind = std::to_underlying(kind)};
  write(&header, sizeof header);
  write(before.bytes_.data(), before.bytes_.size());
  write(after.bytes_.data(), after.bytes_.size());
}

void Recording::seek(std::int64_t offset) {
  if (file_) require(std::fseek(file_.get(), offset, SEEK_SET) == 0);
}

void Recording::retract(std::int64_t size) { seek(size_ = size); }
void Recording::rewind() { seek(read_ = 0); }

bool Recording::next(Entry& entry) {
  if (read_ == size_) return false;
  const auto read = [&](void* data, std::size_t size) {
    require(fread_unlocked(data, 1, size, file_.get()) == size);
    read_ += static_cast<std::int64_t>(size);
  };
  Header header;
  read(&header, sizeof header);
  entry.kind = static_cast<Entry::Kind>(header.kind);
  entry.commit = header.commit;
  entry.before.bytes_.resize(header.before);
  read(entry.before.bytes_.data(), header.before);
  entry.after.bytes_.resize(header.after);
  read(entry.after.bytes_.data(), header.after);
  return true;
}

}  // namespace tidemark
