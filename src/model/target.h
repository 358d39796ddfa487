// Writing only the difference, for the plain tables: dimensions, facts and rollups.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/work.h"

namespace tidemark {

struct TableLayout {
  Columns columns;
  Names identity;     ///< Unique. May hold NULLs.
  Names label;        ///< Names a row to the user.
  Names approximate;  ///< Floating-point aggregates, whose last digits depend on the order of rows.
  std::string time;   ///< The date or time by which its rows come and are read, if any.
  Names distinct;     ///< See Outlook.
};

/// Makes the `held` rows of `table` equal to `wanted`; no `held` means that there are none.
/// Returns the rows that differed, each with `__wanted` (0 or 1) and `__held` (0 or more).
Temp rewrite(Work& work, const std::string& table, const TableLayout& layout,
             const std::string& wanted, const std::optional<std::string>& held);

/// The rows that the table of `step` gained (`__sign` 1) and lost (-1) after `position`.
std::string trail_since(const std::string& step, std::int64_t position);

/// The public table of the step at work. What it writes also goes to a trail, which is kept
/// until every follower has read it.
class Target {
 public:
  /// Creates the table, or replaces it if it has other columns. For that, the step must be
  /// recomputing everything.
  Target(Work& work, TableLayout layout);

  [[nodiscard]] const std::string& table() const { return table_; }
  [[nodiscard]] bool is_new() const { return is_new_; }

  /// As rewrite().
  Counts write(const std::string& wanted, const std::optional<std::string>& held);

 private:
  [[nodiscard]] bool stands_as_declared() const;
  void extend_trail(const Temp& difference);

  Work& work_;
  TableLayout layout_;
  std::string table_;
  bool is_new_ = false;
};

}  // namespace tidemark
