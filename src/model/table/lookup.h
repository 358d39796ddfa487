#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/journal.h"

namespace tidemark {

/// One lookup of a table, resolved against the columns that its rows have so far.
///
/// It works on pieces: a key's values during `[__from, __to)`, with `__gone`, `__first`, the
/// `__reason` why they are rejected, and whether that is `__ambiguous`.
class TableLookup {
 public:
  TableLookup(Work& work, const LookupSpec& spec, const Columns& available,
              const std::string& owner);

  [[nodiscard]] const std::string& name() const { return spec_.from.text; }
  [[nodiscard]] const Journal& journal() const { return journal_; }
  /// The row's columns that are matched, under their names in the table.
  [[nodiscard]] const Columns& matched() const { return here_; }
  [[nodiscard]] const Columns& taken() const { return taken_; }

  /// Adds the taken columns to `rows`, pieces that have `columns`, and splits them where the
  /// looked-up row changes. With `few`, `rows` is a small table, and only its matches are read.
  std::string apply(const Temp& rows, const Names& columns, bool few);

  /// Gets the warehouse ready to find the looked-up rows that match, and those that changed.
  void prepare_searches() const;

  // For finding the keys that a change affects. These queries give values of matched().

  /// Those whose answer may have changed since the table's position.
  std::string changed_matches();
  /// Those that ever gave one of `values`, which has some of the taken() columns: `names`.
  [[nodiscard]] std::string matches_giving(const std::string& values, const Columns& names) const;

 private:
  [[nodiscard]] std::string as_matched(const std::string& rows) const;
  [[nodiscard]] std::string segments(const Scope& scope) const;
  [[nodiscard]] std::string matches(const std::string& row) const;
  [[nodiscard]] std::string describe_match(const std::string& opening) const;
  std::string timeline(const Scope& scope);
  std::optional<std::string> pinned(const std::string& spans, const std::string& pieces,
                                    std::int64_t count);

  Work& work_;
  const LookupSpec& spec_;
  Journal journal_;
  Columns here_;
  Columns there_;
  Columns taken_;
  Names taken_from_;
  std::optional<Column> at_;
  Names aliases_;  // Of the match's values: __match0, …
};

/// The rows of `rows` in which `columns` equal those of a row of `values`, whatever their types.
std::string rows_matching(const Work& work, const std::string& rows, const Columns& columns,
                          const std::string& values, const Names& names);

}  // namespace tidemark
