#pragma once

#include <cstdint>
#include <string>
#include <string_view>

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
  explicit Dialect(const Zone& zone) : zone_(zone.name()) {}
  virtual ~Dialect() = default;

  /// Two types with one name are stored alike.
  [[nodiscard]] virtual std::string type_name(const Type& type) const = 0;
  /// What the warehouse calls a table or column of that name, letter case aside.
  [[nodiscard]] virtual std::string stored_name(const std::string& name) const { return name; }
  /// A user's expression or query in parentheses. It may write `names` in any letter case.
  [[nodiscard]] virtual std::string users_sql(const std::string& text, const Names& names) const;

  /// A value of `column` (a date, a time, or text that spells one) as an instant.
  [[nodiscard]] std::string instant(const std::string& value, const Column& column,
                                    DayEdge edge) const;
  /// The date on which a value of `column` falls.
  [[nodiscard]] std::string day(const std::string& value, const Column& column) const;
  /// The start of the period in which an instant lies; NULL for an infinite one.
  [[nodiscard]] virtual std::string period(const std::string& instant, Period period) const = 0;
  /// An instant as microseconds since 1970.
  [[nodiscard]] virtual std::string micros(const std::string& instant) const = 0;
  [[nodiscard]] virtual std::string from_micros(const std::string& number) const = 0;
  /// As an integer: the `year`, `quarter`, `month`, `day`, `isoyear`, `week` or `isodow` of a date.
  [[nodiscard]] virtual std::string date_part(std::string_view part, const std::string& day) const;
  /// A query with one column, `day`, and a row for each date from `first` to `last`.
  [[nodiscard]] virtual std::string days(WallTime first, WallTime last) const = 0;

  /// A temporary table, marked as the small side of a join with a large one.
  [[nodiscard]] virtual std::string few(const std::string& table) const { return table; }
  /// What sql::alike() says, in a form that the warehouse can join by.
  [[nodiscard]] virtual std::string alike(const Columns& columns, std::string_view left,
                                          std::string_view right) const;
  /// Text that sorts by its bytes, whatever the language of the warehouse.
  [[nodiscard]] virtual std::string bytewise(const std::string& text) const { return text; }

  /// NULL where the value does not convert.
  [[nodiscard]] virtual std::string try_cast(const std::string& value, const Type& type) const;
  /// These columns of the row as the text of a JSON object.
  [[nodiscard]] virtual std::string json_object(const Columns& columns) const = 0;

  [[nodiscard]] virtual const sql::Digests& digests(sql::Recipe recipe) const = 0;

 protected:
  [[nodiscard]] const std::string& zone() const { return zone_; }

  /// The instant at which clocks in `zone` show `timestamp`, as Zone::instant() has it.
  [[nodiscard]] virtual std::string zoned(const std::string& timestamp,
                                          const std::string& zone) const = 0;
  [[nodiscard]] virtual std::string day_of(const std::string& instant) const;
  /// The timestamp of a date and a time of day such as `23:59:59`.
  [[nodiscard]] virtual std::string at_time(const std::string& date, std::string_view time) const;
  /// The date, timestamp or instant that `text` spells.
  [[nodiscard]] virtual std::string parsed(const std::string& text, Kind kind) const;
  [[nodiscard]] virtual std::string matches(const std::string& text,
                                            std::string_view pattern) const;

 private:
  std::string zone_;
};

}  // namespace tidemark
