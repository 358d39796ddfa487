// The list behind `tidemark.rejects`.
#pragma once

#include <memory>
#include <string>

#include "model/expressions.h"

namespace tidemark {

/// name, key, reason, row, file, line, and `failed`: listed by an attempt that loaded nothing.
/// While a step has such rows, they stand in for its others.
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

/// Replaces the step's rejects for the keys in `scope` with `rejects`, which has the step's key,
/// `__reason` and `__row`. Throws TooManyRejects if there are then more than `limit` allows.
void list_rejects(Work& work, const std::string& rejects, const Scope& scope,
                  const RejectLimit& limit, std::int64_t input_rows);

}  // namespace tidemark
