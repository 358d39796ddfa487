#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "warehouse/dialect.h"

namespace tidemark::trino {

/// What a table is to become: the rows that it has, less some and plus some. This only writes SQL.
///
/// Relations are SQL that may follow FROM, has the table's columns, and stays as it is until the
/// commit. A row is known by its values, since Iceberg shows no other identity.
class Draft {
 public:
  /// `stored` is what the table has now; none for one that is new or replaced.
  Draft(const Dialect& dialect, Columns columns, std::optional<std::string> stored)
      : dialect_(&dialect), columns_(std::move(columns)), stored_(std::move(stored)) {}

  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] bool is_new() const { return !stored_; }
  /// The number of add() and remove() that rows() must take into account.
  [[nodiscard]] std::size_t depth() const { return edits_.size(); }

  void add(std::string rows);
  /// All rows go that agree with one of `rows` in the columns `telling`. They are never NULL in the
  /// columns `certain`, which lets Trino skip files by their ranges.
  void remove(std::string rows, const Names& telling, const Names& certain);
  /// Replaces all edits by two, in relations that `store` makes of queries.
  void flatten(const std::function<std::string(const std::string&)>& store);

  /// The table as it will be.
  [[nodiscard]] std::string rows() const;

  /// The one statement that makes it so, for a table that is not new.
  [[nodiscard]] std::string statement() const;
  /// The same, if statement() may or may not have run. It reads more.
  [[nodiscard]] std::string repeatable_statement() const;

 private:
  struct Edit {
    bool adds;
    std::string rows;
  };

  [[nodiscard]] std::string select(const std::string& relation) const;
  [[nodiscard]] Names removed_since(std::size_t edit) const;
  [[nodiscard]] Names added() const;
  [[nodiscard]] std::string same_row(const Names& telling, const Names& certain) const;
  [[nodiscard]] std::string without(const std::string& rows, const Names& removed) const;
  [[nodiscard]] std::string merge(const Names& removed, const Names& telling,
                                  const Names& certain) const;
  [[nodiscard]] std::string values(const Names& kept) const;

  const Dialect* dialect_;
  Columns columns_;
  std::optional<std::string> stored_;
  std::vector<Edit> edits_;
  Names telling_;
  Names certain_ = names_of(columns_);
};

}  // namespace tidemark::trino
