// Oracle's calendar strings and RRULE differ in spelling alone, so one reader takes both.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <regex>

#include "base/error.h"
#include "base/text.h"
#include "schedule/recurrence.h"

namespace tidemark {
namespace {

using namespace std::chrono;

constexpr int kMostCounted = 100'000;

/// A clause that lists numbers. With a negative `least`, they count from either end.
struct NumberClause {
  std::string_view name;
  Recurrence::Numbers Recurrence::* numbers;
  int least;
  int most;
};

constexpr auto kNumberClauses = std::to_array<NumberClause>({
    {.name = "BYMONTH", .numbers = &Recurrence::months, .least = 1, .most = 12},
    {.name = "BYWEEKNO", .numbers = &Recurrence::weeks, .least = -53, .most = 53},
    {.name = "BYYEARDAY", .numbers = &Recurrence::year_days, .least = -366, .most = 366},
    {.name = "BYMONTHDAY", .numbers = &Recurrence::month_days, .least = -31, .most = 31},
    {.name = "BYHOUR", .numbers = &Recurrence::hours, .least = 0, .most = 23},
    {.name = "BYMINUTE", .numbers = &Recurrence::minutes, .least = 0, .most = 59},
    {.name = "BYSECOND", .numbers = &Recurrence::seconds, .least = 0, .most = 59},
    {.name = "BYSETPOS", .numbers = &Recurrence::positions, .least = -9999, .most = 9999},
});

/// `NAME=VALUE`, or one of its values.
struct Clause {
  std::string name;
  std::string value;

  [[nodiscard]] Error wrong(const std::string& remedy) const {
    return {Fault::Usage, fmt::format("{} cannot be '{}'", name, value), remedy};
  }

  [[nodiscard]] int number(int least, int most) const {
    const auto found = parse_number<int>(value.substr(value.starts_with('+') ? 1 : 0));
    if (found && *found >= least && *found <= most && (*found != 0 || least == 0)) return *found;
    throw wrong(fmt::format("Give a number from {} to {}{}.", least, most,
                            least < 0 ? ", other than 0" : ""));
  }

  [[nodiscard]] std::size_t among(const Names& known) const {
    if (const auto found = find_name(known, value)) return *found;
    throw wrong(suggest(value, known));
  }

  [[nodiscard]] weekday day() const {
    const Names rfc{"SU", "MO", "TU", "WE", "TH", "FR", "SA"};
    const Names oracle{"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"};
    return weekday{static_cast<unsigned>(among(value.size() == 2 ? rfc : oracle))};
  }
};

Recurrence::Weekday read_weekday(const Clause& clause) {
  const std::size_t letters =
      std::min(clause.value.find_first_not_of("+-0123456789"), clause.value.size());
  const Clause nth{.name = clause.name, .value = clause.value.substr(0, letters)};
  return {.day = Clause{.name = clause.name, .value = clause.value.substr(letters)}.day(),
          .nth = letters == 0 ? 0 : nth.number(-53, 53)};
}

Recurrence::Dates read_dates(const Clause& clause) {
  const std::regex form(R"((\d{4})?(\d\d)(\d\d)(?:([-+^])(OFFSET:|SPAN:)?(\d{1,3})([DW]))?)");
  std::smatch parts;
  std::regex_match(clause.value, parts, form);
  const auto number = [&](std::size_t part) {
    return parse_number<int>(parts.str(part)).value_or(0);
  };
  Recurrence::Dates dates{.date = month(number(2)) / number(3)};
  const bool spans = parts[5] == "SPAN:";
  if (!dates.date.ok() || (parts[4] == "^" && !spans))
    throw clause.wrong("Write it like 0110, 20250110, 0205-14D or 0110+SPAN:5D.");
  if (parts[1].matched) dates.year = year{number(1)};
  const int length = number(6) * (parts[7] == "W" ? 7 : 1);
  if (!spans) {
    dates.first = dates.last = parts[4] == "-" ? -length : length;
  } else if (parts[4] == "^") {
    dates.last = length / 2;
    dates.first = -dates.last;
  } else {
    dates.first = parts[4] == "-" ? 1 - length : 0;
    dates.last = dates.first + length - 1;
  }
  return dates;
}

/// `HHMMSS`, or `MMSS` in any of the rule's hours.
void read_time(const Clause& clause, Recurrence& rule) {
  std::smatch parts;
  std::regex_match(clause.value, parts, std::regex(R"(([01]\d|2[0-3])?([0-5]\d)([0-5]\d))"));
  const seconds span = parts[1].matched ? 24h : 1h;
  if (parts.empty() || (!rule.times.empty() && span != rule.times_span))
    throw clause.wrong("Write all of its times like 083000, or all like 3000, without the hour.");
  const auto number = [&](std::size_t part) {
    return parse_number<int>(parts.str(part)).value_or(0);
  };
  if (parts[1].matched) rule.hours.insert(number(1));
  rule.minutes.insert(number(2));
  rule.seconds.insert(number(3));
  rule.times.insert((number(1) * 3600) + (number(2) * 60) + number(3));
  rule.times_span = span;
}

void check_times(const Recurrence& rule, const Names& clauses) {
  const bool has_hours = rule.times_span > 1h;
  if (rule.frequency < (has_hours ? Frequency::Daily : Frequency::Hourly)) {
    throw Error(Fault::Usage, fmt::format("this BYTIME needs FREQ={}, or a slower one",
                                          has_hours ? "DAILY" : "HOURLY"));
  }
  for (const char* rival : {has_hours ? "BYHOUR" : "", "BYMINUTE", "BYSECOND"}) {
    if (contains(clauses, rival))
      throw Error(Fault::Usage, fmt::format("BYTIME and {} exclude each other", rival));
  }
}

WrittenTime read_until(const Clause& clause) {
  // A date alone includes its day.
  std::string text = clause.value + (clause.value.size() == 8 ? "T235959" : "");
  if (text.size() >= 15) text.insert(13, ":").insert(11, ":").insert(6, "-").insert(4, "-");
  if (const auto time = parse_time(text)) return *time;
  throw clause.wrong("Write it like 20251231T230000Z.");
}

void read_listed(const Clause& clause, Recurrence& rule) {
  const Names months{"JAN", "FEB", "MAR", "APR", "MAY", "JUN",
                     "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"};
  const auto* numbers = std::ranges::find(kNumberClauses, clause.name, &NumberClause::name);
  if (clause.name == "BYDAY") {
    rule.weekdays.push_back(read_weekday(clause));
  } else if (clause.name == "BYDATE") {
    rule.dates.push_back(read_dates(clause));
  } else if (clause.name == "BYTIME") {
    read_time(clause, rule);
  } else if (clause.name == "BYMONTH" && contains(months, clause.value)) {
    rule.months.insert(static_cast<int>(clause.among(months)) + 1);
  } else if (numbers != kNumberClauses.end()) {
    (rule.*numbers->numbers).insert(clause.number(numbers->least, numbers->most));
  } else {
    Names known{"FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST", "BYDAY", "BYDATE", "BYTIME"};
    for (const NumberClause& other : kNumberClauses) known.emplace_back(other.name);
    throw Error(Fault::Usage, fmt::format("the clause {} is not supported", clause.name),
                clause.name.starts_with("DTSTART") ? "Give the job a `start` instead."
                                                   : "These are: " + join(known) + ".");
  }
}

void read_clause(const Clause& clause, Recurrence& rule) {
  if (clause.name == "FREQ") {
    rule.frequency = static_cast<Frequency>(
        clause.among({"SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"}));
  } else if (clause.name == "INTERVAL") {
    rule.interval = clause.number(1, kMostCounted);
  } else if (clause.name == "COUNT") {
    rule.count = clause.number(1, kMostCounted);
  } else if (clause.name == "UNTIL") {
    rule.until = read_until(clause);
  } else if (clause.name == "WKST") {
    rule.week_start = clause.day();
  } else {
    for (const std::string& value : split(clause.value, ','))
      read_listed({.name = clause.name, .value = value}, rule);
  }
}

/// In capitals, without blanks or quotes, and with `;` between all of its clauses.
std::string normalised(std::string_view text) {
  std::string plain;
  for (const unsigned char letter : text) {
    if (std::isspace(letter) == 0 && letter != '\'')
      plain += static_cast<char>(std::toupper(letter));
  }
  return std::regex_replace(plain, std::regex("RRULE:|(DTSTART|RDATE|EXDATE|EXRULE)[:;]"), ";$1;");
}

}  // namespace

Recurrence read_calendar_rule(std::string_view text) {
  Recurrence rule;
  Names seen;
  for (const std::string& part : split(normalised(text), ';')) {
    if (part.empty()) continue;
    const std::size_t equals = part.find('=');
    const Clause clause{.name = part.substr(0, equals), .value = part.substr(equals + 1)};
    if (contains(seen, clause.name))
      throw Error(Fault::Usage, clause.name + " is given twice", "List its values with commas.");
    if (clause.value.empty()) throw clause.wrong("Give it a value.");
    read_clause(clause, rule);
    seen.push_back(clause.name);
  }
  if (!contains(seen, "FREQ"))
    throw Error(Fault::Usage, "FREQ is missing", "Begin with FREQ=DAILY, or another frequency.");
  if (!rule.times.empty()) check_times(rule, seen);
  const auto is_numbered = [](const Recurrence::Weekday& day) { return day.nth != 0; };
  if (rule.frequency < Frequency::Monthly && std::ranges::any_of(rule.weekdays, is_numbered))
    throw Error(Fault::Usage, "a number in BYDAY needs FREQ=MONTHLY or FREQ=YEARLY");
  return rule;
}

}  // namespace tidemark
