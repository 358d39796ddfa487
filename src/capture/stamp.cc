#include "capture/stamp.h"

#include <fmt/format.h>

#include <cmath>

#include "rows/cells.h"
#include "sql/sql.h"

namespace tidemark {

using namespace std::chrono;

Stamp::Stamp(const Project& project, const WatermarkSpec& spec, const Selection& selection,
             const Zone& source_zone)
    : spec_(&spec),
      index_(selection.index_of(spec.column)),
      at_source_(selection.source_column(index_)),
      project_zone_(project.zone) {
  at_source_.type = selection.columns()[index_].type;
  zone_ = at_source_.type.is(Kind::Date) ? project.zone : source_zone;
  const Word& name = spec.column;
  const Type& type = at_source_.type;
  const bool spells_times = type.is(Kind::Text) && at_source_.text_may_be_time;
  if (!type.is_number() && !type.is_time() && !spells_times) {
    throw name.error(fmt::format("the watermark '{}' is {}", name.text, type.name()),
                     "Name a time or a number that rises.");
  }
  if (!is_time() && (spec.window || spec.lag)) {
    throw name.error(fmt::format("the watermark '{}' is a number", name.text),
                     "`window` and `lag` need a time. Remove them, or name another column.");
  }
  const Word lookback = spec.lookback.value_or(Word{.text = is_time() ? "1h" : "10000"});
  const auto length = lookback.text == "0" || !is_time()
                          ? parse_number(lookback.text)
                          : parse_duration(lookback.text).transform(&Duration::count);
  if (!length) {
    throw lookback.error(
        fmt::format("the lookback '{}' does not suit '{}'", lookback.text, name.text),
        is_time() ? "Write a duration, such as 1h." : "Write a number, such as 10000.");
  }
  lookback_ = *length;
}

bool Stamp::is_wall_time() const {
  return at_source_.type.is(Kind::Date) || at_source_.type.is(Kind::Timestamp);
}

std::string Stamp::scale() const {
  const char* of_time = is_wall_time() ? "wall" : "utc";
  return fmt::format("{}:{}", is_time() ? of_time : "number", spec_->column.text);
}

Mark Stamp::mark_of(Instant instant) const {
  return is_wall_time() ? micros(zone_.wall_time(instant)) : micros(instant);
}

Instant Stamp::instant_of(Mark mark) const {
  return is_wall_time() ? zone_.instant(wall_time_at(mark)) : instant_at(mark);
}

Mark Stamp::parse(const std::string& text) const {
  if (is_time()) {
    if (const auto time = parse_time(text)) return mark_of(time->instant(project_zone_));
  } else if (const auto number = parse_number(text)) {
    return *number;
  }
  throw Error(Fault::Usage,
              fmt::format("'{}' is no value of the watermark '{}'", text, spec_->column.text),
              is_time() ? "Give --from and --to times, such as 2025-03-01T08:00."
                        : "Give --from and --to whole numbers.");
}

std::optional<Mark> Stamp::extreme(Source& source, std::string_view aggregate,
                                   const std::string& from_where) const {
  const std::string query =
      fmt::format("SELECT {} {}", source.sql().extreme(aggregate, at_source_), from_where);
  const Cell found = to_rows(*source.read(query, {Column{}}), zone_).at(0).at(0);
  if (found.null()) return std::nullopt;
  if (const auto mark = parse_number(found.text)) return mark;
  if (const auto time = parse_time(found.text)) {
    if (is_wall_time()) return micros(time->time);
    return micros(time->instant(at_source_.type.is(Kind::TimestampTz) ? Zone{} : zone_));
  }
  if (const auto real = parse_number<double>(found.text); real && std::abs(*real) < 0x1p62) {
    return static_cast<Mark>(std::floor(*real));
  }
  throw Error(Fault::Data,
              fmt::format("the watermark '{}' holds {:?}", spec_->column.text, found.text),
              "Mend that value, or name another column.");
}

Mark Stamp::lowest_after(Mark mark) const {
  if (!is_time() || at_source_.type.is(Kind::TimestampTz)) return mark;
  const WallTime shown = is_wall_time() ? wall_time_at(mark) : zone_.wall_time(instant_at(mark));
  return mark - (shown - zone_.earliest_after(shown)).count();
}

Instant Stamp::window_start(Instant instant) const {
  const WallTime time = project_zone_.wall_time(instant);
  if (spec_->window == Period::Hour) return instant - (time - floor<hours>(time));
  return project_zone_.instant(floor<days>(time));
}

Mark Stamp::horizon(Instant now) const {
  const auto lag = spec_->lag;
  if (!lag) return MarkRange::kHighest;
  return mark_of(spec_->window ? window_start(now - *lag) : now - *lag);
}

Mark Stamp::window_end(Mark mark) const {
  const Duration length = usual_length(spec_->window.value_or(Period::Day));
  return mark_of(window_start(window_start(instant_of(mark)) + (length * 3 / 2)));
}

std::string Stamp::within(const Dialect& dialect, const Column& column, MarkRange range) const {
  std::string value = sql::quote(column.name);
  if (is_time() && !is_wall_time()) value = dialect.instant(value, column, DayEdge::Start);
  const auto literal = [&](Mark mark) {
    if (!is_time()) return std::to_string(mark);
    return is_wall_time() ? sql::literal(wall_time_at(mark)) : sql::literal(instant_at(mark));
  };
  Names bounds{sql::quote(column.name) + " IS NOT NULL"};
  if (range.from != MarkRange::kLowest) bounds.push_back(value + " >= " + literal(range.from));
  if (range.to != MarkRange::kHighest) bounds.push_back(value + " < " + literal(range.to));
  return "(" + join(bounds, " AND ") + ")";
}

}  // namespace tidemark
