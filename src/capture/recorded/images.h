#pragma once

#include <optional>
#include <vector>

#include "sources/recording.h"

namespace tidemark {

/// Reads a recording's changes and truncations from its start, as values of chosen columns.
class Images {
 public:
  /// The names under which a column may have been recorded, the likeliest first.
  using Aliases = Names;

  Images(Recording& recording, std::vector<Aliases> columns);

  /// False at the end.
  bool next();

  [[nodiscard]] bool is_truncation() const {
    return entry_.kind == Recording::Entry::Kind::Truncation;
  }
  [[nodiscard]] const Commit& commit() const { return entry_.commit; }
  // Null for no row. A column that was not recorded is unknown. Valid until next().
  [[nodiscard]] const SpelledRow* before() const { return has_before_ ? &before_ : nullptr; }
  [[nodiscard]] const SpelledRow* after() const { return has_after_ ? &after_ : nullptr; }

 private:
  void find_columns();
  bool choose(const Image& image, SpelledRow& chosen);

  Recording& recording_;
  std::vector<Aliases> columns_;
  std::vector<std::optional<std::size_t>> places_;
  std::size_t width_ = 0;
  Recording::Entry entry_;
  SpelledRow all_;
  SpelledRow before_;
  SpelledRow after_;
  bool has_before_ = false;
  bool has_after_ = false;
};

}  // namespace tidemark
