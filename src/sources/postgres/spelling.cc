#include "sources/postgres/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "rows/bytes.h"
#include "sources/iso_text.h"
#include "sql/sql.h"

namespace tidemark::postgres {
namespace {

using namespace std::chrono;

/// Removes a quoted field from the front of `rest`.
std::string unquote(std::string_view& rest) {
  std::string field;
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == '"' && !rest.substr(at + 1).starts_with('"')) {
      rest.remove_prefix(at + 1);
      return field;
    }
    if (rest[at] == '"' || rest[at] == '\\') ++at;
    field += rest.substr(at, 1);
  }
  throw_malformed();
}

/// `1 year 2 mons -3 days +04:05:06`
void append_interval(std::string_view text, const Column& column, arrow::ArrayBuilder& out) {
  arrow::MonthDayNanoIntervalType::MonthDayNanos interval{};
  std::int64_t months = 0;
  const Names words = split(text, ' ');
  for (std::size_t at = 0; at + 1 < words.size(); at += 2) {
    const auto count =
        parse_number<std::int32_t>(words[at].substr(words[at].starts_with('+') ? 1 : 0));
    if (!count) throw_misfit(text, column);
    if (words[at + 1].starts_with("day")) {
      interval.days = *count;
    } else {
      months += std::int64_t{*count} * (words[at + 1].starts_with("year") ? 12 : 1);
    }
  }
  interval.months = static_cast<std::int32_t>(months);
  if (words.size() % 2 == 1) {
    const auto time = parse_clock_time(words.back());
    if (!time) throw_misfit(text, column);
    interval.nanoseconds = nanoseconds{*time}.count();
  }
  append<arrow::MonthDayNanoIntervalBuilder>(out, interval);
}

/// Reads what ISO 8601 has no room for: years BC and after 9999, and seconds in an offset.
std::optional<WrittenTime> parse_far_time(std::string_view text) {
  const bool before_christ = text.ends_with(" BC");
  text.remove_suffix(before_christ ? 3 : 0);
  const std::size_t dash = std::min(text.find('-'), text.size());
  const auto written_year = parse_number<std::int32_t>(text.substr(0, dash));
  constexpr std::int32_t kLastYear = 294'246;  // As microseconds, it must fit 64 bits.
  if (!written_year || *written_year > (before_christ ? 9999 : kLastYear)) return std::nullopt;
  text.remove_prefix(dash);
  std::optional<Duration> offset;
  if (const std::size_t sign = text.find_first_of("+-", text.find(' '));
      sign != std::string_view::npos) {
    offset =
        parse_clock_time(std::string(text.substr(sign)) + (text.size() - sign <= 3 ? ":00" : ""));
    text = text.substr(0, sign);
  }
  // The calendar repeats every 400 years.
  const std::int32_t year = before_christ ? 1 - *written_year : *written_year;
  auto time = parse_time(fmt::format("{}{}", 2000 + (year % 400), text));
  if (!time) return std::nullopt;
  time->time += days{146'097} * ((year / 400) - 5);
  time->offset = offset;
  return time;
}

void append_moment(std::string_view text, const Column& column, arrow::ArrayBuilder& out) {
  if (text.ends_with("infinity")) {
    const int sign = text.starts_with('-') ? -1 : 1;
    if (column.type.kind == Kind::Date) {
      return append<arrow::Date32Builder>(out, sign * std::numeric_limits<std::int32_t>::max());
    }
    return append<arrow::TimestampBuilder>(out, sign * std::numeric_limits<std::int64_t>::max());
  }
  auto written = parse_time(text);
  if (!written) written = parse_far_time(text);
  if (!written) throw_misfit(text, column);
  append_time(*written, column, out);
}

void append_scalar(std::string_view text, const Column& column, arrow::ArrayBuilder& out) {
  switch (column.type.kind) {
    case Kind::Blob:
      if (!text.starts_with("\\x")) throw_misfit(text, column);
      return append<arrow::BinaryBuilder>(out, from_hex(text.substr(2)));
    case Kind::Interval: return append_interval(text, column, out);
    case Kind::Date:
    case Kind::Timestamp:
    case Kind::TimestampTz: return append_moment(text, column, out);
    default: break;
  }
  if (column.type.kind != Kind::Decimal || !text.contains('$')) {
    return append_iso_text(text, column, out);
  }
  std::string amount(text);
  std::erase_if(amount, [](char letter) { return letter == '$' || letter == ','; });
  append_iso_text(amount, column, out);
}

class PostgresSpelling final : public Spelling {
 public:
  void decode(std::string_view text, const Column& column,
              arrow::ArrayBuilder& out) const override {
    if (!column.type.list) return append_scalar(text, column, out);
    if (!text.starts_with('{') || text.starts_with("{{")) throw_misfit(text, column);
    Image image;
    SpelledRow elements;
    if (text != "{}") split_fields(text, image);
    image.unpack(elements);
    auto& list = static_cast<arrow::ListBuilder&>(out);
    must(list.Append());
    for (const auto& [form, element] : elements) {
      arrow::ArrayBuilder& values = *list.value_builder();
      form == Spelled::Form::Null ? must(values.AppendNull())
                                  : append_scalar(element, column, values);
    }
  }

  [[nodiscard]] std::string constant(std::string_view text,
                                     const SourceColumn& /*column*/) const override {
    return sql::literal(text);
  }
};

}  // namespace

const Spelling& spelling() {
  static const PostgresSpelling instance;
  return instance;
}

void split_fields(std::string_view text, Image& fields) {
  if (text.size() < 2) throw_malformed();
  const bool is_array = text.starts_with('{');
  // Boxes have commas in them and no quotes around them, so their arrays use semicolons.
  const char separator = text.starts_with("{(") && text.find(',') < text.find(')') ? ';' : ',';
  for (std::string_view rest = text.substr(1, text.size() - 2);; rest.remove_prefix(1)) {
    if (rest.starts_with('"')) {
      fields.add(unquote(rest));
    } else {
      const std::string_view field = rest.substr(0, rest.find(separator));
      fields.add(field == (is_array ? "NULL" : "") ? kNullValue : Spelled{.text = field});
      rest.remove_prefix(field.size());
    }
    if (rest.empty()) return;
  }
}

}  // namespace tidemark::postgres
