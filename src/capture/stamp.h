#pragma once

#include <string>

#include "capture/selection.h"
#include "warehouse/dialect.h"

namespace tidemark {

/// A feed's watermark column, and the arithmetic of its marks.
class Stamp {
 public:
  Stamp(const Project& project, const WatermarkSpec& spec, const Selection& selection,
        const Zone& source_zone);

  /// With the feed's type, as SourceSql wants it.
  [[nodiscard]] const SourceColumn& at_source() const { return at_source_; }
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] bool is_time() const { return !at_source_.type.is_number(); }
  /// Marks can be compared for as long as this stays the same.
  [[nodiscard]] std::string scale() const;

  [[nodiscard]] Mark mark_of(Instant instant) const;
  [[nodiscard]] Instant instant_of(Mark mark) const;
  /// Reads `--from` or `--to`.
  [[nodiscard]] Mark parse(const std::string& text) const;
  /// The lowest stamp that a row may get once one has got `mark`: clocks are put back.
  [[nodiscard]] Mark lowest_after(Mark mark) const;

  /// Asks the source for the `min` or `max` of the rows that `from_where` gives, if there are any.
  [[nodiscard]] std::optional<Mark> extreme(Source& source, std::string_view aggregate,
                                            const std::string& from_where) const;

  [[nodiscard]] Mark lookback() const { return lookback_; }
  /// The first mark that is too young to be read at `now`.
  [[nodiscard]] Mark horizon(Instant now) const;
  /// The end of the window in which `mark` lies.
  [[nodiscard]] Mark window_end(Mark mark) const;

  /// SourceSql::within() for the warehouse, where the stamp is `column`. Never NULL.
  [[nodiscard]] std::string within(const Dialect& dialect, const Column& column,
                                   MarkRange range) const;

 private:
  [[nodiscard]] bool is_wall_time() const;
  [[nodiscard]] Instant window_start(Instant instant) const;

  const WatermarkSpec* spec_;
  std::size_t index_;
  SourceColumn at_source_;
  Zone project_zone_;
  Zone zone_;
  Mark lookback_ = 0;
};

}  // namespace tidemark
