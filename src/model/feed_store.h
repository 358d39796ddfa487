#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "model/journal.h"
#include "model/keys.h"

namespace tidemark {

/// Rows that were read, and what their absence means.
struct Delivery {
  Temp rows;
  /// No key is NULL, and none is there twice.
  bool key_is_certain = false;
  /// A condition on held rows. Those that meet it and are not among `rows` have vanished.
  std::optional<std::string> covers;
  /// A condition on `rows`, never NULL. Those that meet it exist, but are too young to be taken.
  std::string deferred = "FALSE";
  /// A condition on `rows`, never NULL. Those that meet it are deletes.
  std::string deleted = "FALSE";
  /// False if the rows that it covers may be missing for another reason than that they vanished.
  bool may_delete = true;
};

/// Turns deliveries into changes in the journal of the step at work: a feed or an `sql` table.
/// Delivering the same rows again changes nothing.
class FeedStore {
 public:
  FeedStore(Work& work, ChangeRules rules);

  /// Call before any delivery, and again whenever a type must widen. See feed_shape.h.
  void conform(const Columns& columns, const Names& key);

  [[nodiscard]] const Journal& journal() const { return journal_; }

  /// The first delivery, streamed straight into the empty journal.
  void fill(Stream rows, bool key_is_certain);
  void merge(const Delivery& delivery);
  /// Takes in what a source recorded (see replay.h). Unlike a delivery, this must not be repeated.
  void replay(const Temp& events, bool truncates);

  /// The columns whose first values backfill() is waiting for.
  [[nodiscard]] Names unfilled() const;
  /// Gives them their values from all rows of the source, back to the beginning.
  /// With `more_to_come`, they go on waiting for the rest of the rows.
  void backfill(const Temp& read, bool more_to_come = false);

  /// The next deliveries show the source as of that time, which dates their deletes too.
  void date_changes(Instant at) { as_of_ = std::clamp(at, kBeginning, work_.orders.now); }

  /// Fails if the deliveries since the last call look more like an accident than like business.
  void guard_deletes();

 private:
  [[nodiscard]] std::string stamp() const;
  void require_stamps(const std::string& rows) const;
  [[nodiscard]] std::string marked() const;
  [[nodiscard]] std::string number_rows(const std::string& rows, const Names& by,
                                        const std::string& among) const;
  [[nodiscard]] std::string present_changes(const Temp& rows, const Delivery& delivery) const;
  [[nodiscard]] std::string absent_changes(const std::string& rows,
                                           const std::string& covers) const;
  Counts apply(const Temp& changes, const Names& order);

  Work& work_;
  State& state_;
  Journal journal_;
  ChangeRules rules_;
  Instant previous_run_;
  std::optional<Instant> as_of_;
  std::optional<std::string> deleted_when_;
  std::int64_t rows_before_;
  std::int64_t deleted_ = 0;
};

}  // namespace tidemark
