#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "project/project.h"

namespace tidemark {

/// A file on this machine. If it is a temporary one, it goes with the last copy of this, and
/// also when the process is killed.
struct LocalFile {
  std::filesystem::path path;
  std::shared_ptr<void> keeper;

  static LocalFile temporary();
  /// A hash of its bytes.
  [[nodiscard]] std::string content() const;
};

struct FileStatus {
  /// If this stays the same, the content is taken to. Empty where that cannot be told.
  std::string signature;
  std::int64_t size = 0;
  std::optional<Instant> modified;
};

/// Writes the file of that number to that path.
using FileWriter = std::function<void(std::size_t, const std::filesystem::path&)>;

/// A folder, here or on a server. Names are relative to it, with `/` between folders.
/// Every call throws an Error of Fault::Source, and never shows a password.
class Place {
 public:
  virtual ~Place() = default;

  /// The names in a folder, which is empty or ends in `/`. None if a subfolder does not exist.
  virtual Names list(const std::string& folder) = 0;
  /// Nothing if there is no such file.
  virtual std::optional<FileStatus> status(const std::string& name) = 0;
  /// All of the file, or an error.
  virtual LocalFile fetch(const std::string& name) = 0;

  /// Creates or replaces files. None appears before all are written, and each appears whole.
  virtual void publish(const Names& names, const FileWriter& write) = 0;
  virtual void remove(const std::string& name) = 0;
};

std::unique_ptr<Place> open_place(const SourceSpec& spec);

/// The names that match a shell pattern. Some may be folders.
Names match_names(Place& place, const std::string& pattern);

/// Where a file waits until it is whole: beside its name, and hidden from patterns.
std::string draft_name(const std::string& name);

/// Returns once a file on this machine, or the names in a folder, would survive a power cut.
void make_durable(const std::filesystem::path& path);

// One for each kind of place.
std::unique_ptr<Place> open_folder(const SourceSpec& spec);
std::unique_ptr<Place> open_server(const SourceSpec& spec);
std::unique_ptr<Place> open_bucket(const SourceSpec& spec);

}  // namespace tidemark
