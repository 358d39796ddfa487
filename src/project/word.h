#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/types.h"

namespace tidemark {

/// A name or expression that the user wrote, with its place for error messages.
struct Word {
  std::string text;
  int line = 0;  ///< In tidemark.yml; 0 for the command line.

  [[nodiscard]] Error error(const std::string& problem, const std::string& remedy = {}) const;

  /// Whether it has `name` as a whole word, in any letter case.
  [[nodiscard]] bool mentions(std::string_view name) const;
  /// As a whole number within these bounds, or an error.
  [[nodiscard]] std::int64_t count(std::int64_t least, std::int64_t most) const;

  /// Its position among `known`. `what` completes "there is no …", as in "column".
  [[nodiscard]] std::size_t among(const Names& known, std::string_view what) const;
  /// The column of `owner` that it names.
  [[nodiscard]] Column column(const Columns& columns, std::string_view owner) const;
  /// Like column(), for one that must hold times.
  [[nodiscard]] Column time_column(const Columns& columns, std::string_view owner) const;
};

using Words = std::vector<Word>;

Columns columns_named(const Words& words, const Columns& columns, std::string_view owner);

/// Refuses two columns of one name in the step that is called `step`.
void require_distinct(const Names& columns, const Word& step);

}  // namespace tidemark
