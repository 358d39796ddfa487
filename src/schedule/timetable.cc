#include "schedule/timetable.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "base/error.h"

namespace tidemark {
namespace {

using namespace std::chrono;

constexpr local_days kUsualStart{2001y / January / 1};

// A rule may never be due, like 30 February. These end the search.
constexpr days kHorizon{100 * 366};
constexpr int kMostTries = 1'000'000;

/// Of a period that is shorter than a day.
Duration length_of(Frequency frequency) {
  constexpr std::array<Duration, 3> kLengths{1s, 1min, 1h};
  return kLengths.at(std::to_underlying(frequency));
}

std::vector<Duration> offsets_of(const Recurrence& rule) {
  const auto within = [&](const Recurrence::Numbers& numbers, Frequency from) {
    return rule.frequency >= from ? numbers : Recurrence::Numbers{0};
  };
  std::vector<Duration> offsets;
  for (const auto [hour, minute, second] : std::views::cartesian_product(
           within(rule.hours, Frequency::Daily), within(rule.minutes, Frequency::Hourly),
           within(rule.seconds, Frequency::Minutely))) {
    const seconds offset = hours{hour} + minutes{minute} + seconds{second};
    if (admits(rule.times, (offset % rule.times_span).count())) offsets.emplace_back(offset);
  }
  return offsets;
}

/// Of a period's `count` times, which `time_at` gives in order, the first that is among
/// `positions` and later than `after`.
std::optional<Instant> first_after(Instant after, std::int64_t count,
                                   const Recurrence::Numbers& positions, auto time_at) {
  const auto indexes = std::views::iota(std::int64_t{0}, count);
  const auto is_past = [&](std::int64_t index) { return time_at(index) <= after; };
  const std::int64_t later = std::ranges::partition_point(indexes, is_past) - indexes.begin();
  std::int64_t first = positions.empty() ? later : count;
  for (const int position : positions) {
    const std::int64_t index = position > 0 ? position - 1 : count + position;
    if (index >= later) first = std::min(first, index);
  }
  return first < count ? std::optional(time_at(first)) : std::nullopt;
}

Instant instant_of(const WrittenTime& time, const Zone& zone) {
  return time.offset ? time.instant(zone) : zone.reaches(time.time);
}

}  // namespace

Timetable::Timetable(Recurrence rule, Zone zone, std::optional<WrittenTime> start,
                     std::optional<Instant> end)
    : rule_(std::move(rule)),
      zone_(std::move(zone)),
      start_(floor<seconds>(instant_of(start.value_or(WrittenTime{.time = kUsualStart}), zone_))),
      end_(end.value_or(kEnd)) {
  if (rule_.count && !start)
    throw Error(Fault::Usage, "COUNT has nothing to count from", "Give the job a `start`.");
  rule_.complete_from(start && !start->offset ? start->time : zone_.wall_time(start_));
  offsets_ = offsets_of(rule_);
  if (rule_.until) end_ = std::min(end_, instant_of(*rule_.until, zone_));
  std::optional<Instant> due = next_after(kBeginning);
  if (!due) throw Error(Fault::Usage, "it is never due", "Check its days, its start and its end.");
  if (!rule_.count) return;
  for (std::int64_t count = 1; due && count < *rule_.count; ++count) due = next_after(*due);
  end_ = due.value_or(end_);
}

std::optional<Instant> Timetable::next_after(Instant after) const {
  after = std::max(after, start_ - Duration{1});
  if (after >= end_) return std::nullopt;
  const auto due =
      rule_.follows_elapsed_time() ? next_by_elapsed_time(after) : next_on_the_wall(after);
  return due <= end_ ? due : std::nullopt;
}

std::optional<Instant> Timetable::last_between(Instant after, Instant until) const {
  std::optional<Instant> last;
  while (after < until) {
    const Instant middle = after + ((until - after) / 2);
    if (const auto due = next_after(middle); due && *due <= until) {
      last = after = *due;
    } else {
      until = middle;
    }
  }
  return last;
}

/// Nothing if the rule admits the period that begins then. Otherwise, when it next might.
std::optional<Instant> Timetable::next_chance(Instant period) const {
  const WallTime wall = zone_.wall_time(period);
  const local_days day = floor<days>(wall);
  const hh_mm_ss time{wall - day};
  if (!rule_.admits(day)) return zone_.reaches(day + days{1});
  if (!admits(rule_.hours, time.hours().count())) return period + (floor<hours>(wall + 1h) - wall);
  if (rule_.frequency < Frequency::Hourly && !admits(rule_.minutes, time.minutes().count()))
    return period + (floor<minutes>(wall + 1min) - wall);
  if (rule_.frequency < Frequency::Minutely && !admits(rule_.seconds, time.seconds().count()))
    return period + 1s;
  return std::nullopt;
}

std::optional<Instant> Timetable::next_by_elapsed_time(Instant after) const {
  const Duration length = length_of(rule_.frequency);
  const Duration step = length * rule_.interval;
  // In some zones, hours begin at half past those of UTC.
  const auto aligned = [&](Instant time) {
    return time - (zone_.wall_time(time).time_since_epoch() % length);
  };
  const Instant origin = aligned(start_);
  std::int64_t number = (after - origin) / step;
  for (int tries = 0; tries < kMostTries; ++tries) {
    const Instant period = aligned(origin + (number * step));
    if (period > after + kHorizon) break;
    if (const auto chance = next_chance(period)) {
      number = std::max(number + 1, (*chance - origin) / step);
      continue;
    }
    const auto time_at = [&](std::int64_t index) { return period + offsets_[index]; };
    if (const auto due = first_after(after, std::ssize(offsets_), rule_.positions, time_at))
      return due;
    ++number;
  }
  return std::nullopt;
}

std::int64_t Timetable::period_of(local_days day) const {
  const year_month_day date{day};
  switch (rule_.frequency) {
    case Frequency::Yearly: return int{date.year()};
    case Frequency::Monthly: return (date.year() / date.month() - 0y / January).count();
    case Frequency::Weekly:
      return (rule_.start_of_week(day) - rule_.start_of_week(kUsualStart)) / weeks{1};
    default: return (day - kUsualStart).count();
  }
}

local_days Timetable::first_day_of(std::int64_t period) const {
  switch (rule_.frequency) {
    case Frequency::Yearly: return local_days{year{static_cast<int>(period)} / January / 1};
    case Frequency::Monthly: return local_days{(0y / January + months{period}) / 1};
    case Frequency::Weekly: return rule_.start_of_week(kUsualStart) + weeks{period};
    default: return kUsualStart + days{period};
  }
}

std::optional<Instant> Timetable::next_on_the_wall(Instant after) const {
  const local_days today = floor<days>(zone_.wall_time(after));
  const std::int64_t origin = period_of(floor<days>(zone_.wall_time(start_)));
  const std::int64_t last = period_of(today + kHorizon);
  const std::int64_t per_day = std::ssize(offsets_);
  for (std::int64_t period = period_of(today) - ((period_of(today) - origin) % rule_.interval);
       period <= last; period += rule_.interval) {
    std::vector<local_days> admitted;
    for (local_days day = first_day_of(period); day < first_day_of(period + 1); ++day) {
      if (rule_.admits(day)) admitted.push_back(day);
    }
    const auto time_at = [&](std::int64_t index) {
      return zone_.reaches(admitted[index / per_day] + offsets_[index % per_day]);
    };
    if (const auto due =
            first_after(after, std::ssize(admitted) * per_day, rule_.positions, time_at))
      return due;
  }
  return std::nullopt;
}

}  // namespace tidemark
