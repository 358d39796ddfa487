// What a catalogue says of a table beyond its columns. Loading needs none of it; advice does.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/text.h"

namespace tidemark {

/// One that covers all rows, and can find a range of its first column.
struct Index {
  Names columns;  ///< An expression has an empty name.
  bool unique = false;
};

struct ForeignKey {
  Names columns;
  Names target;          ///< As in Relation::path.
  Names target_columns;  ///< Empty names stand for its primary key.

  bool operator==(const ForeignKey&) const = default;
};

struct Outline {
  std::optional<std::int64_t> rows;  ///< An estimate, which may be far off for a young table.
  std::vector<Index> indexes;        ///< The primary key need not be among them.
  std::vector<ForeignKey> foreign_keys;
  Names stamped;  ///< Columns that the server sets to the time of each write.

  /// The columns with which an index or the primary key begins.
  [[nodiscard]] Names indexed(const Names& primary_key) const;
};

// Catalogues give a row for each column. These gather neighbouring rows whose first cells agree.

/// From rows of: the index, 1 if it is unique, a column.
std::vector<Index> indexes_from(const std::vector<Names>& rows);
/// From rows of: the constraint, a column, and its target's schema, table and column.
std::vector<ForeignKey> foreign_keys_from(const std::vector<Names>& rows);

}  // namespace tidemark
