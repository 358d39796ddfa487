#pragma once

#include <string>

#include "model/expressions.h"

namespace tidemark {

/// The `__opened` of an inferred member's version: before any change could take effect.
inline constexpr Instant kInferredOpening = kBeginning - std::chrono::days{1};

/// A dimension's surrogate keys, the one thing that cannot be recomputed. Each is tied to its
/// member and to the instant at which its version opened. They are kept apart from the public
/// table, so that neither a rebuild nor an edit by hand can lose them. An entry that leaves the map
/// is kept with the run that retired it, for `undo`.
class KeyMap {
 public:
  /// Starts afresh, with keys that were never used, if the members had another key.
  KeyMap(Work& work, Columns key);

  [[nodiscard]] bool is_new() const { return is_new_; }
  /// The member's key, `__opened` and `__key`.
  [[nodiscard]] const std::string& table() const { return table_; }

  /// Gives a `__key` to `versions`, which are all those of the members in `scope`, and remembers
  /// them. They have the member's key, `__opened` and `__version`.
  std::string assign(const std::string& versions, const Scope& scope);
  /// The same for a new map, where each version has a distinct positive `__number` up to `most`.
  std::string assign_numbered(const std::string& versions, std::int64_t most);

  /// Adds `entries`, which have the map's columns, in place of any with the same key or version.
  void adopt(const std::string& entries);
  /// Makes the map what it was before `run`, when `last_key` was the highest key handed out.
  /// Returns whether that changed it.
  bool rewind(std::int64_t run, std::int64_t last_key);

 private:
  [[nodiscard]] Columns columns() const;
  [[nodiscard]] Names version() const { return names_of(key_) + Names{"__opened"}; }
  std::string retired();
  void retire(const std::string& entries);
  void replace(const std::string& entries);
  void convert(const std::string& table, const Columns& columns);

  Work& work_;
  Columns key_;
  std::string table_;
  bool is_new_;
};

}  // namespace tidemark
