#include "files/numbers.h"

#include <algorithm>
#include <array>

#include "base/letters.h"
#include "files/records.h"

namespace tidemark {
namespace {

constexpr Complaint kNoNumber = "is not a number";
constexpr Complaint kAmbiguous =
    "may have a decimal mark or a thousands separator; say which with `decimal: \".\"` or "
    "`decimal: \",\"`";
constexpr Complaint kWrongGroups =
    "is not a number, or has another decimal mark than `decimal` says";

bool strip_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes the sign, in any of its spellings. True if it is a minus.
bool strip_sign(std::string_view& text) {
  if (text.size() > 2 && text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
    return true;
  }
  if (strip_prefix(text, "-") || strip_prefix(text, "\u2212")) return true;
  if (strip_prefix(text, "+") || !text.ends_with('-')) return false;
  text.remove_suffix(1);
  return true;
}

/// Of what follows a number's digits: 0 if nothing does.
std::optional<std::int16_t> exponent_in(std::string_view rest) {
  if (rest.empty()) return 0;
  if (!strip_prefix(rest, "e") && !strip_prefix(rest, "E")) return std::nullopt;
  strip_prefix(rest, "+");
  return parse_number<std::int16_t>(rest);
}

/// Like 1,234 or 12.345: one mark, and just what a thousands separator would have around it.
bool looks_grouped(std::string_view digits, std::size_t mark) {
  return mark >= 1 && mark <= 3 && digits.size() == mark + 4 && digits[0] != '0';
}

/// Appends the digits of `whole`, whose groups must be of three, or of two before the last.
bool append_grouped(std::string_view whole, char decimal_mark, std::string& out) {
  constexpr std::array<std::string_view, 8> kSeparators{",",      ".",      " ",      "'",
                                                        "\u00A0", "\u202F", "\u2009", "\u2019"};
  for (bool first = true;; first = false) {
    const std::size_t size = std::ranges::find_if_not(whole, is_digit) - whole.begin();
    const bool last = size == whole.size();
    if (first ? !last && (size == 0 || size > 3 || whole[0] == '0')
              : size != 3 && (last || size != 2))
      return false;
    out += whole.substr(0, size);
    whole.remove_prefix(size);
    if (last) return true;
    if (whole[0] == decimal_mark || std::ranges::none_of(kSeparators, [&](auto separator) {
          return strip_prefix(whole, separator);
        })) {
      return false;
    }
  }
}

}  // namespace

/// Which of `.` and `,` is the decimal mark in `digits`.
Complaint NumberReader::decimal_mark(std::string_view digits, char& mark) {
  const std::size_t last = digits.find_last_of(".,");
  mark = mark_.value_or('.');
  if (mark_ || last == std::string_view::npos) return {};
  mark = digits[last];
  if (digits.find(mark) != last) {
    mark = mark == '.' ? ',' : '.';  // Only a separator can stand twice.
  } else if (looks_grouped(digits, last) && digits.find_first_of(".,") == last) {
    if (mark == ',' || (!type_.is_float() && type_.scale < 3)) return kAmbiguous;
    saw_three_places_ = true;
  }
  saw_comma_ |= mark == ',';
  return {};
}

/// Rewrites `text` as an optional minus, digits, and perhaps a point and an exponent.
Complaint NumberReader::make_plain(std::string_view& text, bool by_machine) {
  if (by_machine) return {};
  plain_ = strip_sign(text) ? "-" : "";
  const std::string_view digits = text.substr(
      0, std::ranges::find_if(text, [](char c) { return c == 'e' || c == 'E'; }) - text.begin());
  // Spreadsheets shorten a long identifier to 1.23457E+11.
  if (digits.size() < text.size() && type_.is_integer())
    return "may have lost digits to its exponent";
  if (std::ranges::none_of(digits, is_digit)) return kNoNumber;
  char mark = '.';
  if (digits.size() < text.size()) {  // Nobody groups the digits before an exponent.
    mark = digits.contains(',') ? ',' : '.';
  } else if (const Complaint complaint = decimal_mark(digits, mark); !complaint.empty()) {
    return complaint;
  }
  const std::size_t point = std::min(digits.find(mark), digits.size());
  if (!append_grouped(digits.substr(0, point), mark, plain_)) {
    return mark_ && digits.find_first_of(".,") != std::string_view::npos ? kWrongGroups : kNoNumber;
  }
  if (point == 0) plain_ += '0';
  if (point + 1 < digits.size()) plain_.append(".").append(digits.substr(point + 1));
  text = plain_.append(text.substr(digits.size()));
  return {};
}

Complaint NumberReader::read(std::string_view text, bool by_machine, std::int64_t& value) {
  if (const auto number = parse_number(text)) {
    value = *number;
    return {};
  }
  if (const Complaint complaint = make_plain(text, by_machine); !complaint.empty())
    return complaint;
  const std::size_t point = text.find('.');
  if (point != std::string_view::npos &&
      text.find_first_not_of('0', point + 1) == std::string_view::npos) {
    text = text.substr(0, point);
  }
  const auto number = parse_number(text);
  value = number.value_or(0);
  return number ? "" : "is not an integer of at most 18 digits";
}

Complaint NumberReader::read(std::string_view text, bool by_machine, arrow::Decimal128& value) {
  if (const Complaint complaint = make_plain(text, by_machine); !complaint.empty())
    return complaint;
  const bool negative = strip_prefix(text, "-");
  // The value is `digits` times ten to the `shift`, in the column's smallest unit.
  __int128_t digits = 0;
  int length = 0;
  int zeros = 0;
  std::int64_t shift = type_.scale;
  for (bool fraction = false; !text.empty(); text.remove_prefix(1)) {
    if (text[0] == '.' && !std::exchange(fraction, true)) continue;
    if (!is_digit(text[0])) break;
    if (fraction) --shift;
    ++zeros;
    if (text[0] == '0') continue;
    length = digits == 0 ? 1 : length + zeros;
    if (length > Type::kMaxPrecision) return "has too many digits";
    for (; zeros > 0 && digits != 0; --zeros) digits *= 10;
    zeros = 0;
    digits += text[0] - '0';
  }
  const auto exponent = exponent_in(text);
  if (!exponent) return kNoNumber;
  shift = digits == 0 ? 0 : shift + zeros + *exponent;
  if (shift < 0) return "has more decimal places than its type";
  if (length + shift > type_.precision) return "is too large for its type";
  for (; shift > 0; --shift) digits *= 10;
  if (negative) digits = -digits;
  value = {static_cast<std::int64_t>(digits >> 64), static_cast<std::uint64_t>(digits)};
  return {};
}

Complaint NumberReader::read(std::string_view text, bool by_machine, double& value) {
  const bool is_word = std::ranges::none_of(text, is_digit);  // NaN, or Infinity.
  if (const Complaint complaint = make_plain(text, by_machine || is_word); !complaint.empty())
    return complaint;
  const auto number = parse_number<double>(text);
  value = number.value_or(0);
  return number ? "" : kNoNumber;
}

}  // namespace tidemark
