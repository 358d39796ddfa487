// The journal of a feed or a table: one row for each change, and no other copy of the rows.
// `staging.NAME` and `changes.NAME` are views of it. Beside the user's columns it has:
//
//   _seq       the change's position; it rises with the physical order
//   _run       the run that wrote it
//   _change    a Change
//   _at        when it takes effect; never before its key's previous change
//   _captured  when it was seen
//   _until     NULL while it is its key's latest; then the position at which it ceased to be
//   _absent    true if the source is known to have no such row, otherwise NULL
#pragma once

#include <cstdint>
#include <string>

#include "model/expressions.h"
#include "model/work.h"

namespace tidemark {

enum Change : std::uint8_t {
  kWithdrawn = 0,  ///< A table's change that a repair took back.
  kInsert = 1,
  kUpdate = 2,
  kDelete = 3,
};

constexpr int format_as(Change change) { return change; }

/// The columns above, in that order.
const Columns& journal_columns();

/// SQL for reading a journal. Each result may follow FROM.
class Journal {
 public:
  Journal(const Work& work, const std::string& step) : Journal(step, work.input(step)) {}
  Journal(const std::string& step, const State& state);

  [[nodiscard]] const State& state() const { return *state_; }
  [[nodiscard]] const std::string& table() const { return table_; }
  [[nodiscard]] bool empty() const { return state_->head == state_->journal.base; }

  /// Gets the warehouse ready to find the changes since a position, and those of a key.
  void prepare_search(Warehouse& db) const;

  /// Each key's latest change, deletes included.
  [[nodiscard]] std::string latest() const;
  [[nodiscard]] std::string live() const;
  /// The rows that the source had when it was last read.
  [[nodiscard]] std::string mirror() const;
  [[nodiscard]] std::string live_since(std::int64_t position) const;
  /// The rows that were latest at `position`, and are no longer.
  [[nodiscard]] std::string replaced_since(std::int64_t position) const;
  /// replaced_since(), and all later changes.
  [[nodiscard]] std::string touched_since(std::int64_t position) const;

  /// At least one row of each key whose history has changed.
  [[nodiscard]] std::string changed_since(std::int64_t position) const;

  /// What each key in `scope` was over time: its key and `columns`, `_seq`, `[__from, __to)`,
  /// `__gone` and `__first`. A deleted state has the last live values. None is empty.
  [[nodiscard]] std::string states(const Names& columns, const Scope& scope) const;

 private:
  std::string table_;
  const State* state_;
};

// Writing the journal of the step that is at work.

/// Replaces the journal with an empty one that has the columns of `work.state`.
void create_journal(Work& work);
/// Makes `staging.NAME` and `changes.NAME` match `work.state`.
void create_journal_views(Work& work);

/// The value for `_until` of the rows that the next append_changes() replaces.
std::int64_t next_position(const Work& work);
/// Appends the rows of `changes` in the given order. They have the step's columns, `_change`,
/// `_at`, `_until` and `_absent`.
void append_changes(Work& work, const std::string& changes, const std::string& order);

/// The list of target columns for inserting the step's columns and then journal_columns().
std::string journal_target(const Work& work);

}  // namespace tidemark
