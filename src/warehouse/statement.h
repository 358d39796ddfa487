#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "sql/tokens.h"

namespace tidemark {

/// The schemas that tidemark makes beside the default one.
inline constexpr std::array<std::string_view, 4> kOwnSchemas{"_tidemark", "tidemark", "staging",
                                                             "changes"};

struct TableName {
  std::string schema;  ///< Empty in the default schema, and for a temporary table.
  std::string name;

  /// The one that begins at that token.
  static TableName at(const sql::Tokens& tokens, std::size_t first);
  [[nodiscard]] std::string sql() const;

  auto operator<=>(const TableName&) const = default;
};

/// What Warehouse::execute() is given, in parts, for a warehouse that cannot just pass it on.
///
///     CREATE SCHEMA [IF NOT EXISTS] name
///     CREATE [OR REPLACE | TEMPORARY] TABLE [IF NOT EXISTS] target (column type, …)
///     CREATE TEMPORARY TABLE target AS rows
///     CREATE [OR REPLACE] VIEW target AS rows
///     DROP {TABLE | VIEW} [IF EXISTS] target
///     INSERT INTO target [(column, …)] rows
///     UPDATE target [alias] SET column = value, … [FROM rows] [WHERE condition]
///     DELETE FROM target [alias] [USING rows] [WHERE condition]
///
/// No row of an UPDATE's target may match more than one of `rows`, and no INSERT may add a row that
/// equals one which its target keeps.
struct Statement {
  enum class Verb : std::uint8_t {
    CreateSchema,
    CreateTable,
    CreateView,
    DropTable,
    DropView,
    Insert,
    Update,
    Delete,
  };

  /// Throws std::logic_error for any other form.
  explicit Statement(std::string_view sql);

  Verb verb{};
  bool replaces = false;
  bool temporary = false;
  bool if_missing = false;
  TableName target;
  std::string alias;  ///< As SQL. The target's name, if it has none.
  Names columns;
  Names values;  ///< For each of the columns: its type, or what it is set to.
  std::string rows;
  std::string condition = "TRUE";
};

}  // namespace tidemark
