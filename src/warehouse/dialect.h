#pragma once

#include <cstdint>
#include <string>

#include "base/time.h"
#include "base/types.h"
#include "sql/digest.h"

namespace tidemark {

/// Which instant of its day a date stands for.
enum class DayEdge : std::uint8_t { Start, End };

/// The few expressions that warehouses spell differently. Days and periods are those of the
/// project's zone. Arguments are SQL; a result may evaluate them more than once.
class Dialect {
 public:
  virtual ~Dialect() = default;

  [[nodiscard]] virtual std::string type_name(const Type& type) const = 0;

  /// A value of `column` (a date, a time, or text that spells one) as an instant.
  [[nodiscard]] virtual std::string instant(const std::string& value, const Column& column,
                                            DayEdge edge) const = 0;
  /// The date on which a value of `column` falls.
  [[nodiscard]] virtual std::string day(const std::string& value, const Column& column) const = 0;
  /// The start of the period in which an instant lies; NULL for an infinite one.
  [[nodiscard]] virtual std::string period(const std::string& instant, Period period) const = 0;
  /// An instant as microseconds since 1970.
  [[nodiscard]] virtual std::string micros(const std::string& instant) const = 0;
  /// A query with one column, `day`, and a row for each date from `first` to `last`.
  [[nodiscard]] virtual std::string days(WallTime first, WallTime last) const = 0;

  /// A temporary table, marked as the small side of a join with a large one.
  [[nodiscard]] virtual std::string few(const std::string& table) const = 0;

  /// `expression`, or NULL for a row on which it fails. Only as a whole item of a select list
  /// that nothing filters on: DuckDB mixes up rows where it is evaluated for some of them.
  [[nodiscard]] virtual std::string attempt(const std::string& expression) const = 0;
  /// NULL where the value does not convert.
  [[nodiscard]] virtual std::string try_cast(const std::string& value, const Type& type) const = 0;
  /// The named columns of the row as the text of a JSON object.
  [[nodiscard]] virtual std::string json_object(const Names& columns) const = 0;

  [[nodiscard]] virtual const sql::Digests& digests(sql::Recipe recipe) const = 0;
};

}  // namespace tidemark
