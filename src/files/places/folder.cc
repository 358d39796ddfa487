#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/places/place.h"

namespace tidemark {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

Instant instant_of(const timespec& time) {
  return instant_at((time.tv_sec * 1'000'000) + (time.tv_nsec / 1000));
}

class Folder final : public Place {
 public:
  explicit Folder(const SourceSpec& spec) : root_(fs::absolute(spec.location)) {}

  Names list(const std::string& folder) override {
    Names names;
    if (!folder.empty() && !fs::is_directory(root_ / folder)) return names;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(root_ / folder, error)) {
      names.push_back(entry.path().filename());
    }
    if (!error) return names;
    throw Error(Fault::Source,
                fmt::format("cannot list {}: {}", (root_ / folder).string(), error.message()),
                "Check the path, which is relative to the project's folder.");
  }

  std::optional<FileStatus> status(const std::string& name) override {
    struct stat file{};
    if (stat((root_ / name).c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
    // No program can set the inode's change time, but two writes may fall into one of its ticks.
    const Instant changed = instant_of(file.st_ctim);
    return FileStatus{
        .signature = clock_now() - changed < 2s
                         ? ""
                         : fmt::format("{}:{}:{}", file.st_ino, file.st_size, micros(changed)),
        .size = file.st_size,
        .modified = instant_of(file.st_mtim)};
  }

  LocalFile fetch(const std::string& name) override { return {.path = root_ / name}; }

  void publish(const Names& names, const FileWriter& write) override {
    const fs::path folder = (root_ / names.front()).parent_path();
    try {
      fs::create_directories(folder);
      for (std::size_t i = 0; i < names.size(); ++i) {
        write(i, root_ / draft_name(names[i]));
        make_durable(root_ / draft_name(names[i]));
      }
      for (const std::string& name : names) fs::rename(root_ / draft_name(name), root_ / name);
      make_durable(folder);
    } catch (...) {
      std::error_code ignored;
      for (const std::string& name : names) fs::remove(root_ / draft_name(name), ignored);
      throw;
    }
  }

  void remove(const std::string& name) override { fs::remove(root_ / name); }

 private:
  fs::path root_;
};

}  // namespace

void make_durable(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool synced = descriptor >= 0 && fsync(descriptor) == 0;
  const std::error_code error(errno, std::generic_category());
  close(descriptor);
  if (!synced) throw fs::filesystem_error("cannot write", path, error);
}

std::unique_ptr<Place> open_folder(const SourceSpec& spec) {
  return std::make_unique<Folder>(spec);
}

}  // namespace tidemark
