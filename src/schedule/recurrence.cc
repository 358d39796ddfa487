#include "schedule/recurrence.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace tidemark {
namespace {

using namespace std::chrono;

/// Where something stands in a row, counted from 1 at the front and from -1 at the back.
struct Rank {
  Rank(days before, days after, days step = days{1})
      : front(static_cast<int>(before / step) + 1), back(-static_cast<int>(after / step) - 1) {}

  [[nodiscard]] bool is(int wanted) const { return wanted == front || wanted == back; }
  [[nodiscard]] bool among(const Recurrence::Numbers& numbers) const {
    return admits(numbers, front) || admits(numbers, back);
  }

  int front;
  int back;
};

Rank rank_in_month(local_days day, days step = days{1}) {
  const year_month_day date{day};
  const year_month month = date.year() / date.month();
  return {day - local_days{month / 1}, local_days{month / last} - day, step};
}

Rank rank_in_year(local_days day, days step = days{1}) {
  const year its_year = year_month_day{day}.year();
  return {day - local_days{its_year / 1 / 1}, local_days{its_year / 12 / 31} - day, step};
}

bool includes(const Recurrence::Dates& dates, local_days day) {
  for (int after = dates.first; after <= dates.last; ++after) {
    const year_month_day date{day - days{after}};
    if (date == dates.year.value_or(date.year()) / dates.date) return true;
  }
  return false;
}

Recurrence read_interval(std::string_view length) {
  const auto duration = parse_duration(length);
  if (!duration || *duration == Duration{0}) {
    throw Error(Fault::Usage, fmt::format("'{}' is not an interval", length),
                "Write it like every 10s, every 5m, every 2h or every 1d.");
  }
  if (length.ends_with('d')) return {.interval = *duration / days{1}};
  return {.frequency = Frequency::Secondly, .interval = *duration / seconds{1}};
}

}  // namespace

bool admits(const Recurrence::Numbers& numbers, std::int64_t number) {
  return numbers.empty() || numbers.contains(static_cast<int>(number));
}

bool Recurrence::admits(local_days day) const {
  const auto is_its_weekday = [&](const Weekday& wanted) {
    const bool by_year = frequency == Frequency::Yearly && months.empty();
    return wanted.day == weekday{day} &&
           (wanted.nth == 0 ||
            (by_year ? rank_in_year(day, days{7}) : rank_in_month(day, days{7})).is(wanted.nth));
  };
  const auto is_its_date = [&](const Dates& wanted) { return includes(wanted, day); };
  const bool by_weekday = weekdays.empty() || std::ranges::any_of(weekdays, is_its_weekday);
  const bool by_month_day = rank_in_month(day).among(month_days);
  // A week belongs to the year of its fourth day.
  return (either_day ? by_weekday || by_month_day : by_weekday && by_month_day) &&
         tidemark::admits(months, unsigned{year_month_day{day}.month()}) &&
         rank_in_year(day).among(year_days) &&
         rank_in_year(start_of_week(day) + days{3}, days{7}).among(weeks) &&
         (dates.empty() || std::ranges::any_of(dates, is_its_date));
}

void Recurrence::complete_from(WallTime start) {
  const local_days day = floor<days>(start);
  const year_month_day date{day};
  const hh_mm_ss time{start - day};
  const auto fill = [&](Numbers& numbers, Frequency from, auto value) {
    if (numbers.empty() && frequency >= from) numbers.insert(static_cast<int>(value));
  };
  fill(seconds, Frequency::Minutely, time.seconds().count());
  fill(minutes, Frequency::Hourly, time.minutes().count());
  fill(hours, Frequency::Daily, time.hours().count());
  if (weeks.empty() && year_days.empty() && month_days.empty() && weekdays.empty() &&
      dates.empty()) {
    if (frequency == Frequency::Weekly) weekdays.push_back({.day = weekday{day}});
    fill(month_days, Frequency::Monthly, unsigned{date.day()});
    fill(months, Frequency::Yearly, unsigned{date.month()});
  }
}

Recurrence read_recurrence(std::string_view text) {
  constexpr std::string_view kEvery = "every ";
  const std::string plain = fold_case(trim(text));
  if (plain.starts_with(kEvery)) return read_interval(trim(plain.substr(kEvery.size())));
  return plain.contains('=') ? read_calendar_rule(text) : read_cron(text);
}

}  // namespace tidemark
