#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/progress.h"
#include "files/places/place.h"
#include "model/work.h"

namespace tidemark {

/// The files that a feed's patterns match, by name.
std::map<std::string, FileStatus> matching_files(Place& place, const FileFeedSpec& spec);

/// Waits for files that were modified a moment ago, and removes from `files` those that still
/// grow. Returns their names.
Names drop_unsettled(Place& place, Duration settle, std::map<std::string, FileStatus>& files,
                     Progress& progress);

/// The files that the feed at work has loaded. A file is known by its name and its content.
class Inventory {
 public:
  struct Entry {
    std::int64_t id = 0;  ///< From 1, in the order in which they first came.
    std::string signature;
    std::string content;
  };

  explicit Inventory(Work& work);

  [[nodiscard]] const std::string& table() const { return table_; }
  /// Null for a name that is new.
  [[nodiscard]] const Entry* find(const std::string& name) const;
  /// The ids of the files whose names come after `name`.
  [[nodiscard]] std::vector<std::int64_t> after(const std::string& name) const;

  /// Returns its id.
  std::int64_t record(const std::string& name, const std::string& signature,
                      const std::string& content);

 private:
  Work& work_;
  std::string table_;
  std::map<std::string, Entry> entries_;
};

}  // namespace tidemark
