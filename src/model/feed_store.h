#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/journal.h"

namespace tidemark {

/// Rows that were read, and what their absence means.
struct Delivery {
  Temp rows;
  /// A condition on held rows. Those that meet it and are not among `rows` have vanished.
  std::optional<std::string> covers;
  /// A condition on `rows`, never NULL. Those that meet it exist, but are too young to be taken.
  std::string deferred = "FALSE";
};

/// Turns deliveries into changes in the journal of the step at work: a feed or an `sql` table.
/// Delivering the same rows again changes nothing.
class FeedStore {
 public:
  FeedStore(Work& work, ChangeRules rules);

  /// Call before any delivery, and again whenever a type must widen. See feed_shape.h.
  void conform(const Columns& columns, const Names& key);

  [[nodiscard]] const Journal& journal() const { return journal_; }
  /// The rows that the source had when it was last read.
  [[nodiscard]] std::string mirror() const;

  /// The first delivery, streamed straight into the empty journal.
  void fill(Stream rows, bool key_is_certain);
  void merge(const Delivery& delivery);

  /// The columns whose first values backfill() is waiting for.
  [[nodiscard]] Names unfilled() const;
  /// Gives them their values from all of the source's `rows`, back to the beginning.
  void backfill(const Temp& rows);

  /// Fails if the deliveries since the last call look more like an accident than like business.
  void guard_deletes();

 private:
  [[nodiscard]] std::string stamp() const;
  [[nodiscard]] std::string marked() const;
  [[nodiscard]] std::string number_rows(const std::string& rows, const Names& by,
                                        const std::string& among) const;
  [[nodiscard]] std::string present_changes(const std::string& rows,
                                            const std::string& deferred) const;
  [[nodiscard]] std::string absent_changes(const std::string& rows,
                                           const std::string& covers) const;
  void apply(const Temp& changes);

  Work& work_;
  State& state_;
  Journal journal_;
  ChangeRules rules_;
  Instant previous_run_;
  std::optional<std::string> deleted_when_;
  std::int64_t rows_before_;
  std::int64_t deleted_ = 0;
};

/// A query for a few keys of `rows` that are NULL or not unique, each followed by its count.
std::string bad_keys(const std::string& rows, const Names& key);
/// Fails if that query found any.
void refuse_bad_keys(const Rows& found, const Names& key);

}  // namespace tidemark
