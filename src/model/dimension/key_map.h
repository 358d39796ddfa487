#pragma once

#include <string>

#include "model/expressions.h"

namespace tidemark {

/// The `__opened` of an inferred member's version: before any change could take effect.
inline constexpr Instant kInferredOpening = kBeginning - std::chrono::days{1};

/// A dimension's surrogate keys, the one thing that cannot be recomputed. Each is tied to its
/// member and to the instant at which its version opened. They are kept apart from the public
/// table, so that neither a rebuild nor an edit by hand can lose them.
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

 private:
  [[nodiscard]] Columns columns() const;

  Work& work_;
  Columns key_;
  std::string table_;
  bool is_new_;
};

}  // namespace tidemark
