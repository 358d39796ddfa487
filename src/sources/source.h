// A source offers abilities; the capture methods in capture/ use them.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "project/project.h"
#include "rows/row_stream.h"
#include "sql/digest.h"

namespace tidemark {

struct SourceColumn {
  std::string name;
  Type type;             ///< As declared. A value may turn out to need more: see Misfit.
  bool foreign = false;  ///< Its type has no counterpart, so the source must write it as text.
  bool cached = false;   ///< It comes from a sequence whose numbers are handed out in advance.
  bool text_may_be_time = false;  ///< The source can read times in it, if it is text.
};

/// A table, view or query, as the source's catalogue describes it.
struct Relation {
  std::string sql;  ///< What follows FROM.
  std::vector<SourceColumn> columns;
  Names primary_key;
  bool strict_key = false;  ///< No NULL and no duplicate can ever arrive in `primary_key`.
  /// Changes whenever rows may have changed without being written. Empty without row versions.
  std::string layout;
};

/// A watermark's value: the number itself, or microseconds since 1970. Those are counted on the
/// wall clock for a date or a zoneless time, and in UTC for an instant or a time kept as text.
using Mark = std::int64_t;

/// [from, to)
struct MarkRange {
  static constexpr Mark kLowest = std::numeric_limits<Mark>::min();
  static constexpr Mark kHighest = std::numeric_limits<Mark>::max();

  Mark from = kLowest;
  Mark to = kHighest;
};

/// The SQL that differs between sources. A Column here has the source's name and the feed's type.
class SourceSql {
 public:
  static constexpr Duration kSlot = std::chrono::minutes{15};  // Every zone's hours fall on these.

  virtual ~SourceSql() = default;

  /// The column's value in a form that Source::read() decodes as `wanted`.
  [[nodiscard]] virtual std::string value(const SourceColumn& column,
                                          const Column& wanted) const = 0;
  /// A condition that can use an index on `stamp`, and is not true for NULL.
  [[nodiscard]] virtual std::string within(const Column& stamp, MarkRange range) const = 0;
  /// An aggregate: the highest mark, as a BIGINT.
  [[nodiscard]] virtual std::string highest(const Column& stamp) const = 0;
  /// The number of the kSlot in which a time lies, as a BIGINT.
  [[nodiscard]] virtual std::string slot(const Column& stamp) const = 0;
  /// Null where reading every row is as cheap as a checksum.
  [[nodiscard]] virtual const sql::Digests* digests() const = 0;
};

/// What a source knows of its transactions.
class Transactions {
 public:
  /// Tells a database from its restored or replaced self.
  struct Lineage {
    std::string identity;
    std::int64_t progress = 0;  ///< Never falls.
  };

  /// Stands for writers that cannot be followed by name, and so never count as ended.
  static constexpr std::string_view kUnnamedWriter = "*";

  virtual ~Transactions() = default;

  // Before the view is open.
  virtual Instant clock() = 0;
  /// The other transactions that are open and may write, or nothing if they cannot be seen.
  virtual std::optional<Names> open_writers() = 0;

  // Of the open view.
  [[nodiscard]] virtual Lineage lineage() const = 0;
  /// A token for what the view shows of `relation`. Empty if its rows have no versions.
  [[nodiscard]] virtual std::string version(const Relation& relation) const = 0;
  /// A condition that holds for at least every row that an earlier version() did not show as it
  /// is now. Nothing, where such a shortcut could miss a change.
  [[nodiscard]] virtual std::optional<std::string> written_since(
      const Relation& relation, const std::string& version) const = 0;
};

/// One read-only connection. After a call fails, the next may still succeed, in the same view.
class Source {
 public:
  virtual ~Source() = default;

  virtual Relation describe(const FeedSpec& feed) = 0;
  /// From here on, every read sees the source as of one moment.
  virtual void open_view(const std::vector<Relation>& relations) = 0;
  /// Streams a query whose results are `columns`. Drop the stream before the next call.
  virtual Stream read(const std::string& query, const Columns& columns) = 0;

  [[nodiscard]] virtual const SourceSql& sql() const = 0;
  /// Null if the source does not show them.
  virtual Transactions* transactions() = 0;
};

std::unique_ptr<Source> connect(const SourceSpec& spec);

/// The error for a feed's table that is not among `known`.
Error missing_table(const FeedSpec& feed, const Names& known);

}  // namespace tidemark
