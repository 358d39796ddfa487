#include <fmt/format.h>

#include <iterator>
#include <map>
#include <sstream>

#include "base/error.h"
#include "base/text.h"
#include "schedule/recurrence.h"

namespace tidemark {
namespace {

using Numbers = Recurrence::Numbers;

struct Field {
  std::string_view name;
  int least;
  int most;
  Names words;  ///< For the numbers from `least` on.

  [[nodiscard]] Error wrong(std::string_view text) const {
    return {Fault::Usage, fmt::format("the {} cannot be '{}'", name, text),
            fmt::format("Give numbers from {} to {}, ranges such as 1-5, or steps such as */2.",
                        least, most)};
  }

  [[nodiscard]] int value(std::string_view text) const {
    if (const auto word = find_name(words, text)) return least + static_cast<int>(*word);
    const auto number = parse_number<int>(text);
    if (!number || *number < least || *number > most) throw wrong(text);
    return *number;
  }

  /// `*`, `3` or `1-5`, each perhaps with a `/step`.
  [[nodiscard]] Numbers range(const std::string& item) const {
    const std::size_t slash = item.find('/');
    const std::string ends = item.substr(0, slash);
    const std::size_t dash = ends.find('-');
    const bool has_step = slash != std::string::npos;
    const int step = has_step ? parse_number<std::int16_t>(item.substr(slash + 1)).value_or(0) : 1;
    const int first = ends == "*" ? least : value(ends.substr(0, dash));
    int last = ends == "*" || has_step ? most : first;
    if (dash != std::string::npos) last = value(ends.substr(dash + 1));
    if (last == 0 && first > 0 && !words.empty()) last = most;  // FRI-SUN
    if (step < 1 || last < first) throw wrong(item);
    Numbers numbers;
    for (int number = first; number <= last; number += step) numbers.insert(number);
    return numbers;
  }

  [[nodiscard]] Numbers list(const std::string& text) const {
    Numbers numbers;
    for (const std::string& item : split(text, ',')) numbers.merge(range(item));
    return numbers;
  }
};

Numbers read_month_days(const std::string& text) {
  const Field field{.name = "day of the month", .least = 1, .most = 31};
  Numbers numbers;
  for (const std::string& item : split(text, ','))
    numbers.merge(same_name(item, "L") ? Numbers{-1} : field.range(item));
  return numbers;
}

std::vector<Recurrence::Weekday> read_weekdays(const std::string& text) {
  const Field field{.name = "day of the week",
                    .least = 0,
                    .most = 7,
                    .words = {"sun", "mon", "tue", "wed", "thu", "fri", "sat"}};
  const Field week{.name = "number after #", .least = 1, .most = 5};
  std::vector<Recurrence::Weekday> weekdays;
  for (const std::string& item : split(text, ',')) {
    const std::size_t mark = item.find_first_of("#L");
    int nth = 0;
    if (mark != std::string::npos)
      nth = item.substr(mark) == "L" ? -1 : week.value(item.substr(mark + 1));
    for (const unsigned day : field.range(item.substr(0, mark)))
      weekdays.push_back({.day = std::chrono::weekday{day}, .nth = nth});
  }
  return weekdays;
}

Names fields_of(std::string_view text) {
  const std::map<std::string, std::string> shorthands{
      {"@hourly", "0 * * * *"},  {"@daily", "0 0 * * *"},   {"@midnight", "0 0 * * *"},
      {"@weekly", "0 0 * * 0"},  {"@monthly", "0 0 1 * *"}, {"@yearly", "0 0 1 1 *"},
      {"@annually", "0 0 1 1 *"}};
  const auto shorthand = shorthands.find(fold_case(trim(text)));
  std::istringstream line(shorthand == shorthands.end() ? std::string(text) : shorthand->second);
  Names fields(std::istream_iterator<std::string>(line), {});
  if (fields.size() == 5) return fields;
  throw Error(Fault::Usage, fmt::format("'{}' is not a schedule", text),
              "Write it like FREQ=DAILY;BYHOUR=4, or as the five fields of cron, \"0 4 * * *\", or "
              "like every 10s.");
}

}  // namespace

Recurrence read_cron(std::string_view text) {
  const Names fields = fields_of(text);
  const Field month{.name = "month",
                    .least = 1,
                    .most = 12,
                    .words = {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct",
                              "nov", "dec"}};
  Recurrence rule{.months = month.list(fields[3]),
                  .month_days = read_month_days(fields[2]),
                  .weekdays = read_weekdays(fields[4]),
                  .either_day = !fields[2].starts_with('*') && !fields[4].starts_with('*'),
                  .hours = Field{.name = "hour", .least = 0, .most = 23}.list(fields[1]),
                  .minutes = Field{.name = "minute", .least = 0, .most = 59}.list(fields[0]),
                  .seconds = {0}};
  if (rule.hours.size() == 24 || fields[0].starts_with('*')) rule.frequency = Frequency::Hourly;
  return rule;
}

}  // namespace tidemark
