// What is known of a source's tables, be they in a database or in files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/types.h"
#include "project/file_specs.h"

namespace tidemark::proposal {

/// What a column is good for in a star.
enum class Meaning : std::uint8_t {
  Detail,      ///< Describes its row, and is none of the following.
  Identifier,  ///< Part of the key, or of a link.
  Label,       ///< What people call the row.
  Moment,      ///< When something happened.
  Creation,    ///< When the row was first written.
  LastWrite,   ///< When the row was last written.
  Quantity,
  Price,   ///< Of one unit, where there is a quantity.
  Amount,  ///< Any other number that can be summed.
  Secret,
  Bulk,  ///< Bytes, such as a picture.
};

struct TableColumn {
  std::string name;
  Type type;             ///< A time also where it is kept as text.
  bool stamped = false;  ///< The server sets it to the time of each write.
  bool indexed = false;  ///< An index begins with it.
  bool unique = false;   ///< No key says so, but no two rows share a value today.

  // Filled in by interpret().
  Meaning meaning = Meaning::Detail;
  std::string source_name;  ///< Only if the feed must rename it.
};

/// A foreign key, declared or guessed.
struct Link {
  Names columns;
  std::size_t target = 0;  ///< Among the schema's tables.
  Names target_columns;
  bool guessed = false;

  bool operator==(const Link&) const = default;
};

/// Files of one shape.
struct FileSet {
  Names patterns;
  FileLayout layout;
  bool has_rejects = false;
};

struct Table {
  Names path;  ///< As a feed's `from` names it. For files, what their names have in common.
  std::optional<FileSet> files;
  std::int64_t rows = 0;
  std::vector<TableColumn> columns;
  Names key;
  bool key_is_declared = false;
  std::vector<Link> links;
  Names notes;           ///< Sentences for whoever reads the project file.
  std::string obstacle;  ///< If not empty, why it must not be loaded.

  // Filled in by interpret().
  std::string feed;  ///< The name of its feed.
  std::string noun;  ///< What one row is: `order_line` for `tblOrderLines`.

  /// Null if it has none of that name.
  [[nodiscard]] const TableColumn* column(std::string_view name) const;
  /// The names of the columns that have one of these meanings.
  [[nodiscard]] Names meaning(std::initializer_list<Meaning> meanings) const;
  [[nodiscard]] bool has(std::initializer_list<Meaning> meanings) const {
    return !meaning(meanings).empty();
  }
  [[nodiscard]] bool has_measures() const {
    return has({Meaning::Quantity, Meaning::Price, Meaning::Amount});
  }
  [[nodiscard]] bool links_by(std::string_view name) const;
};

using Schema = std::vector<Table>;

}  // namespace tidemark::proposal
