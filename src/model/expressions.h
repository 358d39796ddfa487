// Pieces of SQL that several kinds of step share.
#pragma once

#include <optional>
#include <string>
#include <vector>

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

/// A result's column, and the SQL that gives it.
struct Computed {
  Column column;
  std::string sql;
  bool is_plain = true;  ///< An input's column as it is.

  [[nodiscard]] std::string item() const;
};

Columns columns_of(const std::vector<Computed>& computed);

/// Resolves the entries of a `columns` list against the columns of `owner`; `"*"` is those not
/// named otherwise. A mistake in an expression is reported with its line. Measures are typed as
/// the aggregates that they are.
std::vector<Computed> bind_outputs(Work& work, const Outputs& outputs, const Columns& available,
                                   const std::string& owner);

/// A user's condition over `available`, checked and enclosed.
std::string bind_condition(Work& work, const Word& condition, const Columns& available,
                           const std::string& owner);

/// The instant at which a row with this time sees history: a date at the end of its day, and no
/// time at all after everything.
std::string as_of(const Work& work, const std::optional<Column>& time);

/// A condition that is true for at least the times in [from, to], and lets the warehouse skip
/// the rest without converting them.
std::string roughly_between(const Column& time, Instant from, Instant to);

/// `value` in a type that compares with `key`.
std::string comparable(const Work& work, const std::string& value, const Type& type,
                       const Type& key);

/// Whether any of `columns` differs between two rows, whose values the patterns give.
std::string differ(const Columns& columns, std::string_view left, std::string_view right);

}  // namespace tidemark
