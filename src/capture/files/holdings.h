#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "capture/files/inventory.h"
#include "model/feed_store.h"

namespace tidemark {

/// One file's rows, read and typed.
struct FileRows {
  std::string name;
  std::int64_t id = 0;
  bool is_new = true;
  Temp rows;                        ///< The feed's visible columns, and `__gone`. Not a table.
  std::string is_spared = "FALSE";  ///< Whether a held row's key is that of a reject.
  bool may_delete = true;
};

/// For each of the `orphans`, the hidden row of the latest file, which is then hidden no longer.
Temp take_heirs(Work& work, const Scope& orphans, const Inventory& inventory);

/// Which file each of a feed's rows comes from, so that files add up.
///
/// For a key, the file with the later name stands. Rows that it hides are kept aside, and come
/// back if it is replaced without that key. A row with no noted owner is the first file's, so a
/// feed of one file notes nothing.
class Holdings {
 public:
  Holdings(Work& work, FeedStore& store, const Inventory& inventory, bool keeps_rows);

  /// Call after the feed's columns or key may have changed from those of `before`.
  void conform(const State& before);

  /// Replaces what the file brought. Its deletes wait for finish(), as rows may move between files.
  void take(const FileRows& file);
  void finish();

 private:
  struct Dropped {
    std::int64_t file;
    Temp keys;
  };

  [[nodiscard]] std::string owned(const Scope& scope) const;
  [[nodiscard]] std::string lacks(const std::string& other) const;
  void take_bag(const FileRows& file);
  Temp winners_of(const FileRows& file);
  void set_owners(const Temp& keys, const std::string& file);
  void hide(const std::string& rows);

  Work& work_;
  FeedStore& store_;
  const Inventory& inventory_;
  bool keeps_rows_;
  std::string owners_;
  std::string hidden_;
  std::vector<Dropped> dropped_;
};

}  // namespace tidemark
