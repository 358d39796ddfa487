#include "base/time.h"

#include <fmt/format.h>

#include <array>
#include <stdexcept>
#include <utility>

#include "base/text.h"

namespace tidemark {
namespace {

using namespace std::chrono;

constexpr std::array<std::pair<std::string_view, Duration>, 7> kPeriods{{
    {"minute", minutes{1}},
    {"hour", hours{1}},
    {"day", days{1}},
    {"week", weeks{1}},
    {"month", months{1}},
    {"quarter", months{3}},
    {"year", years{1}},
}};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] bool at_digit() const { return !at_end() && rest_[0] >= '0' && rest_[0] <= '9'; }

  bool skip(std::string_view one_of) {
    if (at_end() || !one_of.contains(rest_[0])) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// -1 if there are fewer than `least` digits.
  int digits(int least, int most) {
    int value = 0;
    int count = 0;
    for (; count < most && at_digit(); ++count, rest_.remove_prefix(1)) {
      value = (value * 10) + (rest_[0] - '0');
    }
    return count < least ? -1 : value;
  }

 private:
  std::string_view rest_;
};

bool scan_time_of_day(Scanner& in, WrittenTime& written) {
  const int hour = in.digits(1, 2);
  const int minute = in.skip(":") ? in.digits(2, 2) : -1;
  const int second = in.skip(":") ? in.digits(2, 2) : 0;
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59) return false;
  written.time += hours{hour} + minutes{minute} + seconds{second};
  if (!in.skip(".")) return true;
  for (int worth = 100'000; in.at_digit(); worth /= 10) {
    const int digit = in.digits(1, 1);
    written.time += Duration{digit * worth};
    if (worth == 0 && digit != 0) written.exact = false;
  }
  return true;
}

bool scan_offset(Scanner& in, WrittenTime& written) {
  in.skip(" ");
  if (in.skip("Zz")) {
    written.offset = Duration{0};
  } else if (const bool west = in.skip("-"); west || in.skip("+")) {
    const int hour = in.digits(2, 2);
    in.skip(":");
    const int minute = in.at_end() ? 0 : in.digits(2, 2);
    if (hour < 0 || hour > 23 || minute < 0 || minute > 59) return false;
    written.offset = (hours{hour} + minutes{minute}) * (west ? -1 : 1);
  }
  return true;
}

}  // namespace

std::string_view name_of(Period period) { return kPeriods.at(std::to_underlying(period)).first; }
Duration usual_length(Period period) { return kPeriods.at(std::to_underlying(period)).second; }
Instant clock_now() { return floor<Duration>(system_clock::now()); }

std::optional<Zone> Zone::named(std::string_view name) {
  Zone zone;
  if (same_name(name, zone.name_)) return zone;
  try {
    zone.rules_ = locate_zone(name);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  zone.name_ = name;
  return zone;
}

WallTime Zone::wall_time(Instant instant) const {
  return rules_ == nullptr ? WallTime{instant.time_since_epoch()} : rules_->to_local(instant);
}

Instant Zone::instant(WallTime time) const {
  const Instant as_if_utc{time.time_since_epoch()};
  if (rules_ == nullptr) return as_if_utc;
  const local_info info = rules_->get_info(time);
  return as_if_utc - (info.result == local_info::ambiguous ? info.second : info.first).offset;
}

Instant Zone::reaches(WallTime time) const {
  return rules_ == nullptr ? instant(time) : rules_->to_sys(time, choose::earliest);
}

WallTime Zone::earliest_after(WallTime time) const {
  if (rules_ == nullptr) return time;
  const local_info info = rules_->get_info(time);
  return info.result == local_info::ambiguous ? wall_time(info.second.begin) : time;
}

Instant WrittenTime::instant(const Zone& zone) const {
  return offset ? Instant{time.time_since_epoch() - *offset} : zone.instant(time);
}

std::optional<WrittenTime> parse_time(std::string_view text) {
  Scanner in(trim(text));
  const int y = in.digits(4, 4);
  const int m = in.skip("-/") ? in.digits(1, 2) : -1;
  const int d = in.skip("-/") ? in.digits(1, 2) : -1;
  if (y < 0 || m < 0 || d < 0 || !(year{y} / m / d).ok()) return std::nullopt;
  WrittenTime written{.time = local_days{year{y} / m / d}};
  if (in.skip("Tt ") && !(scan_time_of_day(in, written) && scan_offset(in, written))) {
    return std::nullopt;
  }
  return in.at_end() ? std::optional(written) : std::nullopt;
}

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr std::string_view kSuffixes = "smhd";
  constexpr std::array<Duration, 4> kUnits{seconds{1}, minutes{1}, hours{1}, days{1}};
  if (text.empty() || !kSuffixes.contains(text.back())) return std::nullopt;
  const Duration unit = kUnits.at(kSuffixes.find(text.back()));
  const auto count = parse_number(trim(text.substr(0, text.size() - 1)));
  if (!count || *count < 0 || *count > years{1000} / unit) return std::nullopt;
  return *count * unit;
}

std::string format_date(std::int64_t days_since_1970) {
  // The calendar repeats every 400 years, which brings any year within chrono's range.
  constexpr std::int64_t kCycleDays = 146'097;
  const year_month_day date{sys_days{days{days_since_1970 % kCycleDays}}};
  return fmt::format("{:04}-{:02}-{:02}", int{date.year()} + (days_since_1970 / kCycleDays * 400),
                     unsigned{date.month()}, unsigned{date.day()});
}

std::string format_time_of_day(Duration since_midnight) {
  const hh_mm_ss time{since_midnight};
  std::string text =
      fmt::format("{}{:02}:{:02}:{:02}", time.is_negative() ? "-" : "", time.hours().count(),
                  time.minutes().count(), time.seconds().count());
  if (time.subseconds() != 0us) text += fmt::format(".{:06}", time.subseconds().count());
  return text;
}

std::string format_time(WallTime time, char separator) {
  const auto day = floor<days>(time);
  return format_date(day.time_since_epoch().count()) + separator + format_time_of_day(time - day);
}

std::string format_time(Instant instant, const Zone& zone, char separator) {
  // The ends of history read the same everywhere, and ISO 8601 has no seconds in an offset.
  Duration offset{0};
  if (instant > kBeginning && instant < kEnd) {
    offset = floor<minutes>(Duration{micros(zone.wall_time(instant)) - micros(instant)});
  }
  const hh_mm_ss parts{offset};
  return fmt::format(
      "{}{}{:02}:{:02}", format_time(wall_time_at(micros(instant + offset)), separator),
      parts.is_negative() ? '-' : '+', parts.hours().count(), parts.minutes().count());
}

}  // namespace tidemark
