// Trigger capture is the same on every system, apart from the SQL that installs it.
//
// Each feed has a change table in the source, with these columns:
//
//   seq                the order of the changes of a key; never used twice
//   op                 C a change, T a truncation, G a gap in the record, M the marker
//   txn                equal for the changes of one transaction; NULL if that cannot be told
//   made_at            microseconds since 1970
//   names              the names of the values, spelled as a row
//   old_row, new_row   the rows before and after
//
// `seq` is not the order of the commits, so a position lists the rows that it has read.
// The marker is the row with a `seq` of -1. Its `txn` changes whenever rows are pruned.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sources/recorder.h"

namespace tidemark {

/// Something that `setup` creates in a source.
struct SourceObject {
  std::string name;  ///< Says what it is, as in "trigger x on y".
  Names create;
  Names drop;
  /// Of one that is wanted: a word that its definition holds unless it is out of date.
  /// Of one that is present: that definition.
  std::string version;
};

class Triggers {
 public:
  virtual ~Triggers() = default;

  /// How statements name the change table that is called `name`.
  [[nodiscard]] virtual std::string table(const std::string& name,
                                          const Relation& relation) const = 0;
  /// That table and its triggers, in the order of their creation. Throws if the relation cannot
  /// have them.
  virtual std::vector<SourceObject> wanted(const std::string& name, const Relation& relation) = 0;
  /// The objects whose names begin with `prefix`, in an order in which they can be dropped.
  virtual std::vector<SourceObject> present(const std::string& prefix) = 0;
  /// Whether a transaction can make and drop them all together, or else none.
  [[nodiscard]] virtual bool is_transactional() const { return true; }
  /// Throws unless this role may read and prune the change table.
  virtual void require_rights(const std::string& table) = 0;

  /// Fills in the backlog's `layout` and `may_lack_deletes`.
  virtual void inspect(const Relation& relation, Backlog& backlog) = 0;
  /// Appends the values of a row that a trigger wrote.
  virtual void split(std::string_view row, Image& values) const = 0;
  /// The columns that the values of `names` stand for.
  [[nodiscard]] virtual Names columns_in(const SpelledRow& names, const Relation& relation) const;
  [[nodiscard]] virtual const Spelling& spelling() const = 0;
};

std::unique_ptr<Recorder> record_by_triggers(Source& source, std::unique_ptr<Triggers> triggers,
                                             const std::string& subscriber);

/// The statement that gives a new change table its marker. `unique` is SQL for a text that never
/// recurs, so that no position fits a table that was dropped and made again.
std::string insert_marker(const std::string& table, std::string_view unique);

}  // namespace tidemark
