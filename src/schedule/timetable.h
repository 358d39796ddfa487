#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "schedule/recurrence.h"

namespace tidemark {

/// The instants at which a rule falls due in a zone.
///
/// A rule that is daily or slower names times on the wall. One that a clock change skips is due
/// when the gap ends, and one that it repeats is due the first time. Faster rules count elapsed
/// time.
class Timetable {
 public:
  /// Without a `start`, intervals count from Monday, 1 January 2001, at midnight. Both ends are
  /// inclusive. Throws a usage error if the rule is never due.
  Timetable(Recurrence rule, Zone zone, std::optional<WrittenTime> start,
            std::optional<Instant> end);

  [[nodiscard]] std::optional<Instant> next_after(Instant after) const;
  /// The last one in (`after`, `until`].
  [[nodiscard]] std::optional<Instant> last_between(Instant after, Instant until) const;

 private:
  [[nodiscard]] std::optional<Instant> next_by_elapsed_time(Instant after) const;
  [[nodiscard]] std::optional<Instant> next_on_the_wall(Instant after) const;
  [[nodiscard]] std::optional<Instant> next_chance(Instant period) const;
  [[nodiscard]] std::int64_t period_of(std::chrono::local_days day) const;
  [[nodiscard]] std::chrono::local_days first_day_of(std::int64_t period) const;

  Recurrence rule_;
  Zone zone_;
  Instant start_;
  Instant end_;
  std::vector<Duration> offsets_;  // From the start of a day, or of a shorter period; in order.
};

}  // namespace tidemark
