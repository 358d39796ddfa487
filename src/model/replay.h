// From the events that a source recorded to the changes of a journal.
//
// An event has the feed's columns and these:
//
//   __n         its number, from 1, in the source's order
//   __txn       equal for the events of one transaction
//   __logged    when it was recorded, in microseconds since 1970
//   __era       the number of truncations up to it
//   __sign      1 if the row is there now, -1 if it went, 0 for a truncation, which has no values
//   __print     a hash of its values
//   __replaced  the __print of the row with the same key that it took the place of, or NULL
#pragma once

#include <optional>
#include <string>

#include "model/work.h"

namespace tidemark {

const Columns& event_columns();

struct Replay {
  Temp events;
  bool truncates = false;
  bool keeps_vanished = false;
  /// Expressions on a row: whether it counts as deleted, and the instant that it claims to date
  /// from.
  std::optional<std::string> marked;
  std::optional<std::string> stamp;
};

/// The changes that the events make to the feed at work, in the form that FeedStore applies, with
/// `__n` for their order and `__lost` on the last change of a key that was live and is no longer.
/// Each transaction changes a key at most once, and after the transaction before it.
Temp replayed_changes(Work& work, const Replay& replay);

}  // namespace tidemark
