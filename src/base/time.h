#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tidemark {

using Duration = std::chrono::microseconds;
using Instant = std::chrono::sys_time<Duration>;
/// What a clock on the wall shows: a time without a zone.
using WallTime = std::chrono::local_time<Duration>;

/// All history lies in [kBeginning, kEnd).
inline constexpr Instant kBeginning = std::chrono::sys_days{std::chrono::year{1900} / 1 / 1};
inline constexpr Instant kEnd = std::chrono::sys_days{std::chrono::year{9999} / 12 / 31};

enum class Period : std::uint8_t { Minute, Hour, Day, Week, Month, Quarter, Year };
std::string_view name_of(Period period);
Duration usual_length(Period period);

template <typename Clock>
constexpr std::int64_t micros(std::chrono::time_point<Clock, Duration> time) {
  return time.time_since_epoch().count();
}
constexpr Instant instant_at(std::int64_t micros) { return Instant{Duration{micros}}; }
constexpr WallTime wall_time_at(std::int64_t micros) { return WallTime{Duration{micros}}; }
Instant clock_now();

/// An IANA time zone. The default is UTC.
class Zone {
 public:
  static std::optional<Zone> named(std::string_view name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] WallTime wall_time(Instant instant) const;
  /// A time that a clock change repeats is the later one; one that it skips keeps the old offset.
  [[nodiscard]] Instant instant(WallTime time) const;
  /// The first instant at which the clock shows `time` or later.
  [[nodiscard]] Instant reaches(WallTime time) const;
  /// The earliest that the clock can show once it has shown `time`.
  [[nodiscard]] WallTime earliest_after(WallTime time) const;

 private:
  std::string name_ = "UTC";
  const std::chrono::time_zone* rules_ = nullptr;  // UTC spares reading the zone database.
};

/// A date or time as it was written.
struct WrittenTime {
  WallTime time;
  std::optional<Duration> offset;
  bool exact = true;  ///< False if it had digits finer than a microsecond.

  [[nodiscard]] Instant instant(const Zone& zone) const;
};

/// Reads ISO 8601 and its usual variants: a space for `T`, slashes, no seconds, no time.
std::optional<WrittenTime> parse_time(std::string_view text);
/// Reads `90s`, `5m`, `2h` or `7d`.
std::optional<Duration> parse_duration(std::string_view text);

std::string format_date(std::int64_t days_since_1970);
std::string format_time_of_day(Duration since_midnight);
std::string format_time(WallTime time, char separator = 'T');
std::string format_time(Instant instant, const Zone& zone, char separator = 'T');

}  // namespace tidemark
