// The one form into which every notation for a schedule is read. Its meaning is RFC 5545's.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace tidemark {

enum class Frequency : std::uint8_t { Secondly, Minutely, Hourly, Daily, Weekly, Monthly, Yearly };

struct Recurrence {
  /// Empty for no restriction. Where it makes sense, -1 is the last.
  using Numbers = std::set<int>;

  struct Weekday {
    std::chrono::weekday day;
    int nth = 0;  ///< Of its month or year; 0 for each.
  };

  /// The days from `first` to `last` after a date.
  struct Dates {
    std::optional<std::chrono::year> year;
    std::chrono::month_day date;
    int first = 0;
    int last = 0;
  };

  Frequency frequency = Frequency::Daily;
  std::int64_t interval = 1;
  std::chrono::weekday week_start = std::chrono::Monday;

  Numbers months;
  Numbers weeks;
  Numbers year_days;
  Numbers month_days;
  std::vector<Weekday> weekdays;
  std::vector<Dates> dates;
  bool either_day = false;  ///< As in cron: it is enough to meet `month_days` or `weekdays`.

  Numbers hours;
  Numbers minutes;
  Numbers seconds;
  /// Seconds into the day or the hour, whichever `times_span` is. If there are any, they choose
  /// among the combinations of `hours`, `minutes` and `seconds`.
  Numbers times;
  std::chrono::seconds times_span = std::chrono::days{1};
  Numbers positions;  ///< Among the times of one period.

  std::optional<std::int64_t> count;
  std::optional<WrittenTime> until;

  [[nodiscard]] bool follows_elapsed_time() const { return frequency < Frequency::Daily; }
  [[nodiscard]] bool admits(std::chrono::local_days day) const;
  [[nodiscard]] std::chrono::local_days start_of_week(std::chrono::local_days day) const {
    return day - (std::chrono::weekday{day} - week_start);
  }

  /// Takes from `start` what the rule leaves open, such as the minute of a daily run.
  void complete_from(WallTime start);
};

/// Whether `numbers` is empty or holds `number`.
bool admits(const Recurrence::Numbers& numbers, std::int64_t number);

// These throw a usage error that names the part which is wrong or not supported.

/// Tells the notations apart, and reads `every 10s` itself.
Recurrence read_recurrence(std::string_view text);
/// Oracle's DBMS_SCHEDULER calendar strings, and RRULE.
Recurrence read_calendar_rule(std::string_view text);
/// The five fields of a crontab, as Debian's cron understands them.
Recurrence read_cron(std::string_view text);

}  // namespace tidemark
