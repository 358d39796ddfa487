// The list behind `tidemark.rejects`.
#pragma once

#include <memory>
#include <string>

#include "model/work.h"

namespace tidemark {

/// name, key, reason, row, file, line, opening, closing, and `failed`: listed by an attempt that
/// loaded nothing. While a step has such rows, they stand in for its others.
inline constexpr std::string_view kRejectsTable = "_tidemark.rejects";

/// Carries the rejects out of the transaction that is about to be rolled back.
struct TooManyRejects : Error {
  TooManyRejects(const std::string& problem, std::int64_t how_many,
                 std::shared_ptr<RowStream> listed)
      : Error(Fault::Data, problem,
              "See them with `tidemark rejects`. Mend the rows, or raise `reject_limit`."),
        count(how_many),
        rows(std::move(listed)) {}

  std::int64_t count;
  std::shared_ptr<RowStream> rows;  ///< The columns of kRejectsTable.
};

/// Takes the step's rejects that meet `condition` off the list.
void drop_rejects(Work& work, const std::string& condition);

/// `select` gives the columns from `key`, which is a JSON object, to `closing`.
void add_rejects(Work& work, const std::string& select);

/// The error for `count` rejects, with an example from those that meet `condition`.
TooManyRejects too_many_rejects(Work& work, std::int64_t count,
                                const std::string& condition = "TRUE");

}  // namespace tidemark
