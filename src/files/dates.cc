#include "files/dates.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "files/records.h"

namespace tidemark {
namespace {

using namespace std::chrono;

constexpr Complaint kNoDate = "is not a date; if it is, describe it with the field's `format`";
constexpr Complaint kAmbiguous =
    "may have its day or its month first; say which with the field's `format`, such as "
    "\"%d/%m/%Y\"";
constexpr Complaint kNoYear = "has no year of four digits; describe it with the field's `format`";
constexpr Complaint kOtherFormat = "does not match the field's `format`";
constexpr std::string_view kDigits = "0123456789";

Complaint read_iso(std::string_view text, WrittenTime& time) {
  const auto parsed = parse_time(text);
  if (!parsed) return kNoDate;
  time = *parsed;
  return time.exact ? "" : "is finer than a microsecond";
}

Complaint read_formatted(std::string_view text, const std::string& format, WrittenTime& time) {
  const std::string subject(text);
  const std::size_t fraction_at = std::min(format.find("%f"), format.size());
  std::tm parts{.tm_mday = 1};
  const char* rest = strptime(subject.c_str(), format.substr(0, fraction_at).c_str(), &parts);
  std::string fraction = "0";
  if (rest != nullptr && fraction_at < format.size()) {
    const std::string_view digits = rest;
    fraction = digits.substr(0, digits.find_first_not_of(kDigits));
    rest = strptime(rest + fraction.size(), format.substr(fraction_at + 2).c_str(), &parts);
  }
  // %Y also takes two digits, as a year of the first century.
  if (rest == nullptr || *rest != '\0' || parts.tm_year < 100 - 1900) return kOtherFormat;
  const Complaint complaint =
      read_iso(fmt::format("{:04}-{}-{} {}:{:02}:{:02}.{}", parts.tm_year + 1900, parts.tm_mon + 1,
                           parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec, fraction),
               time);
  if (format.contains("%z")) time.offset = seconds{parts.tm_gmtoff};
  return complaint == kNoDate ? "is not a day that exists" : complaint;
}

/// The position of the name that `word` is, or is short for; 0 if there is none.
int number_of(std::string_view word, std::span<const std::string_view> names) {
  const auto found = std::ranges::find_if(
      names, [&](auto name) { return word.size() >= 3 && name.starts_with(word); });
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

/// The numbers and the month's name in a date. Nothing if it has any other word.
struct DateParts {
  Names numbers;
  int named_month = 0;

  static std::optional<DateParts> of(std::string_view text) {
    constexpr std::array<std::string_view, 12> kMonths{
        "january", "february", "march",     "april",   "may",      "june",
        "july",    "august",   "september", "october", "november", "december"};
    constexpr std::array<std::string_view, 7> kDays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};
    const Names fillers{"", "st", "nd", "rd", "th", "of", "t", "at", "年", "月", "日"};
    DateParts parts;
    while (!text.empty()) {
      const bool is_number = kDigits.contains(text[0]);
      const std::string_view word = text.substr(
          0, is_number ? text.find_first_not_of(kDigits) : text.find_first_of("0123456789 ,./-"));
      text.remove_prefix(std::max<std::size_t>(word.size(), 1));
      if (is_number) {
        parts.numbers.emplace_back(word);
      } else if (number_of(word, kMonths) > 0 && parts.named_month == 0) {
        parts.named_month = number_of(word, kMonths);
      } else if (number_of(word, kDays) == 0 && !std::ranges::contains(fillers, word)) {
        return std::nullopt;
      }
    }
    return parts;
  }
};

Complaint as_iso_date(std::string_view text, std::string& iso) {
  auto parts = DateParts::of(text);
  if (!parts) return kNoDate;
  Names& numbers = parts->numbers;
  if (numbers.size() == 1 && numbers[0].size() == 8 && parts->named_month == 0) {
    numbers = {numbers[0].substr(0, 4), numbers[0].substr(4, 2), numbers[0].substr(6)};
    if (numbers[0] < "1800")
      return kNoDate;  // Such as 01020304 or 10112012, which start with a day.
  }
  const bool named = parts->named_month > 0;
  if (numbers.size() != (named ? 2 : 3)) return kNoDate;
  if (named) numbers.insert(numbers.begin() + 1, std::to_string(parts->named_month));
  if (numbers[0].size() != 4) {
    if (numbers[2].size() != 4) return kNoYear;
    const std::int64_t first = parse_number(numbers[0]).value_or(0);
    const std::int64_t second = parse_number(numbers[1]).value_or(0);
    // Those who write dots put the day first.
    const bool day_first = named || text.contains('.') || first > 12 || first == second;
    if (!day_first && second <= 12) return kAmbiguous;
    if (!day_first) std::swap(numbers[0], numbers[1]);
    std::swap(numbers[0], numbers[2]);
  }
  iso = join(numbers, "-");
  return {};
}

Complaint read_spelled(std::string_view written, WrittenTime& time) {
  std::string text = fold_case(written);
  for (std::size_t at = 0; (at = text.find("\u202F")) != std::string::npos;)
    text.replace(at, 3, " ");
  for (const std::string_view zone : {" utc", " gmt"}) {
    if (text.ends_with(zone)) text.replace(text.size() - zone.size(), zone.size(), "z");
  }
  const std::size_t colon = text.find(':');
  const std::size_t clock = colon == std::string::npos || colon == 0
                                ? text.size()
                                : text.find_last_not_of(kDigits, colon - 1) + 1;
  std::string iso;
  if (const Complaint complaint = as_iso_date(text.substr(0, clock), iso); !complaint.empty())
    return complaint;
  if (clock == text.size()) return read_iso(iso, time);

  std::string rest = text.substr(colon);
  std::ranges::replace(rest, ',', '.');
  std::int64_t hour = parse_number(text.substr(clock, colon - clock)).value_or(-1);
  if (rest.ends_with("am") || rest.ends_with("pm")) {
    if (hour < 1 || hour > 12) return kNoDate;
    hour = (hour % 12) + (rest.ends_with("pm") ? 12 : 0);
    rest.resize(rest.size() - 2);
  }
  return read_iso(fmt::format("{} {}{}", iso, hour, rest), time);
}

}  // namespace

Complaint read_time(std::string_view text, const std::string& format, WrittenTime& time) {
  // ISO 8601 is understood beside any format that cannot be mistaken for it.
  const Complaint as_iso = format.starts_with("%Y") ? kNoDate : read_iso(text, time);
  if (as_iso != kNoDate) return as_iso;
  return format.empty() ? read_spelled(text, time) : read_formatted(text, format, time);
}

}  // namespace tidemark
