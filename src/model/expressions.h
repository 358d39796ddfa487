// Pieces of SQL that several kinds of step share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/scope.h"

namespace tidemark {

/// A result's column, and the SQL that gives it.
struct Computed {
  Column column;
  std::string sql;
  bool is_plain = true;  ///< An input's column as it is.

  [[nodiscard]] std::string item() const;
};

Columns columns_of(const std::vector<Computed>& computed);

/// Resolves the entries of a `columns` list against the columns of `owner`; `"*"` is those not
/// named otherwise. A mistake in an expression is reported with its line.
std::vector<Computed> bind_outputs(Work& work, const Outputs& outputs, const Columns& available,
                                   const std::string& owner);

/// The same for an aggregate.
Computed bind_measure(Work& work, const Pair& measure, const Columns& available,
                      const std::string& owner);

/// The zone of the times that an expression gives: that of the first time which it mentions.
std::string zone_of(const Work& work, const Word& expression, const Columns& available);

/// A user's condition over `available`, checked and enclosed.
std::string bind_condition(Work& work, const Word& condition, const Columns& available,
                           const std::string& owner);

/// The instant at which a row with this time sees history: a date at the end of its day, and no
/// time at all after everything.
std::string as_of(const Work& work, const std::optional<Column>& time);

/// Text that spells no time counts as NULL, so that a mistake which is mended, but stays in the
/// history, stops nothing. This fails if one of `rows` has such text in `time`, and names its
/// `key`.
void require_times(Work& work, const std::string& rows, const Column& time, const Names& key);

/// A condition that is true for at least the times in [from, to], and lets the warehouse skip
/// the rest without converting them.
std::string roughly_between(const Column& time, Instant from, Instant to);

/// `value` in a type that compares with `key`; NULL if it can equal no such key.
std::string comparable(const Dialect& dialect, const std::string& value, const Type& type,
                       const Type& key);

/// Whether any of `columns` differs between two rows, whose values the patterns give.
std::string differ(const Columns& columns, std::string_view left, std::string_view right);

}  // namespace tidemark
