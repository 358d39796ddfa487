#pragma once

#include <string>

#include "model/work.h"

namespace tidemark {

/// The keys that a step recomputes: all of them, or those in a temporary table.
class Scope {
 public:
  Scope() = default;
  Scope(Temp keys, Names key) : keys_(std::move(keys)), key_(std::move(key)) {}

  [[nodiscard]] bool is_all() const { return keys_.name.empty(); }
  [[nodiscard]] bool is_empty() const { return !is_all() && keys_.rows == 0; }
  /// The table of keys, each once. Only if not is_all().
  [[nodiscard]] const std::string& keys() const { return keys_.name; }
  /// The rows of `relation` that have these keys.
  [[nodiscard]] std::string of(const std::string& relation) const;

 private:
  Temp keys_;
  Names key_;
};

/// The keys that `rows` have.
Scope scope_of(Work& work, const std::string& rows, const Names& key);

}  // namespace tidemark
