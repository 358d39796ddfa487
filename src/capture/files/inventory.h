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

    /// Whether the file is sure to be as it was, without reading it.
    [[nodiscard]] bool vouches_for(const FileStatus& status) const {
      return !signature.empty() && signature == status.signature;
    }
  };

  using Entries = std::map<std::string, Entry>;

  explicit Inventory(Work& work);

  /// Of a feed that has been loaded.
  static Entries read(Warehouse& db, const std::string& feed);

  [[nodiscard]] const std::string& table() const { return table_; }
  [[nodiscard]] const Entries& entries() const { return entries_; }
  /// Null for a name that is new.
  [[nodiscard]] const Entry* find(const std::string& name) const;
  /// The ids of the files whose names come after `name`.
  [[nodiscard]] std::vector<std::int64_t> after(const std::string& name) const;

  /// Returns its id.
  std::int64_t record(const std::string& name, const std::string& signature,
                      const std::string& content);

  struct Rewound {
    Names names;        ///< Of the files that came or changed.
    Names dropped_ids;  ///< Of those that came.
  };
  /// Forgets what was recorded from `run` on. The object is of no further use.
  Rewound rewind(std::int64_t run);

 private:
  [[nodiscard]] std::string loads() const;
  Work& work_;
  std::string table_;
  Entries entries_;
};

struct FileNews {
  bool has_new_content = false;  ///< In a file that is complete.
  std::string unsettled;         ///< A hash of the files that may still be growing; empty for none.
  Duration settles_in{};         ///< If they stay as they are.
};

/// What a run would find, without its wait. Files that are still as `seen_unsettled` count as
/// complete, so that a server with a wrong clock cannot keep them young.
FileNews file_news(const FileFeedSpec& spec, const Inventory::Entries& loaded,
                   const std::string& seen_unsettled);

/// The files that a feed's patterns match, by name. `./a.csv` and `a.csv` are one file, which keeps
/// the name under which it was `loaded`.
std::map<std::string, FileStatus> matching_files(Place& place, const FileFeedSpec& spec,
                                                 const Inventory::Entries& loaded = {});

}  // namespace tidemark
