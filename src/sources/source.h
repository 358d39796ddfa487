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
#include "sources/outline.h"
#include "sql/digest.h"

namespace tidemark {

struct SourceColumn {
  std::string name;
  Type type;             ///< As declared. A value may turn out to need more: see Misfit.
  bool foreign = false;  ///< Its type has no counterpart, so the source must write it as text.
  bool cached = false;   ///< It comes from a sequence whose numbers are handed out in advance.
  bool text_may_be_time = false;  ///< The source can read times in it, if it is text.
  std::string native;  ///< The source's own name for its type, where its dialect needs that.
};

/// A table, view or query, as the source's catalogue describes it.
struct Relation {
  std::string sql;  ///< What follows FROM.
  Names path;       ///< Its schema and name; none for a query.
  std::vector<SourceColumn> columns;
  Names primary_key;
  bool strict_key = false;  ///< No NULL and no duplicate can ever arrive in `primary_key`.
  bool hashable = true;     ///< Its rows are within the limits of the source's checksum.
  /// Changes whenever rows may have changed without being written. Empty without row versions.
  std::string layout;
  /// Conditions that cut a large table into stretches which are cheap to find, in stored order.
  Names stretches;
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

/// A condition that always holds, in every dialect.
inline constexpr const char* kEveryRow = "1 = 1";

/// The SQL that differs between sources. A `stamp` here has the feed's type.
class SourceSql {
 public:
  virtual ~SourceSql() = default;

  [[nodiscard]] virtual std::string name(const std::string& identifier) const;
  /// The column's value in a form that Source::read() decodes as `wanted`.
  [[nodiscard]] virtual std::string value(const SourceColumn& column,
                                          const Column& wanted) const = 0;
  /// A condition that can use an index on `stamp`, and is not true for NULL.
  [[nodiscard]] virtual std::string within(const SourceColumn& stamp, MarkRange range) const;
  /// The `min` or `max` of a stamp. Read as text, it is the mark or spells the time.
  [[nodiscard]] virtual std::string extreme(std::string_view aggregate,
                                            const SourceColumn& stamp) const;
  /// Null where the source has no checksum that is cheaper than reading every row.
  [[nodiscard]] virtual const sql::Digests* digests() const = 0;
  /// A statement after which others give up on a lock, and keep no writer queued behind them.
  [[nodiscard]] virtual std::optional<std::string> impatience() const { return std::nullopt; }
  /// A statement as the source's own client program wants it in a script.
  [[nodiscard]] virtual std::string scripted(const std::string& statement) const;

 protected:
  /// A mark as a constant that compares with `stamp`.
  [[nodiscard]] virtual std::string bound(const SourceColumn& stamp, Mark mark) const;
};

/// What a source knows of its transactions.
class Transactions {
 public:
  /// Tells a database from its restored or replaced self.
  struct Lineage {
    std::string identity;
    std::int64_t progress = 0;  ///< Never falls.
    std::string started;        ///< Changes with each start of the server, and so with any restore.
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

class Recorder;

/// One connection. After a call fails, the next may still succeed in the same view, unless the
/// fault was an outage.
class Source {
 public:
  virtual ~Source() = default;

  /// The tables that hold the users' rows, each as a feed would name it.
  virtual std::vector<Names> tables() = 0;
  virtual Relation describe(const FeedSpec& feed) = 0;
  /// Nothing for a view. `relation` must not be a query.
  virtual std::optional<Outline> outline(const Relation& relation) = 0;
  /// From here on, every read sees the source as of one moment.
  virtual void open_view(const std::vector<Relation>& relations) = 0;
  /// Streams a query whose results are `columns`. Drop the stream before the next call.
  virtual Stream read(const std::string& query, const Columns& columns) = 0;
  /// Another connection that reads `relation` in the open view. Null if none is to be had.
  virtual std::unique_ptr<Source> sibling(const Relation& /*relation*/) { return nullptr; }
  /// Only on a connection for writing, where each statement commits by itself.
  virtual void execute(const std::string& statement) = 0;

  [[nodiscard]] virtual const SourceSql& sql() const = 0;
  /// Null if the source does not show them.
  virtual Transactions* transactions() { return nullptr; }
  /// Null if the source cannot record changes by that method. It must not outlive the source.
  virtual std::unique_ptr<Recorder> recorder(Capture method, const std::string& subscriber) = 0;
};

enum class Purpose : std::uint8_t { Reading, Writing };

std::unique_ptr<Source> connect(const SourceSpec& spec, Purpose purpose = Purpose::Reading);

/// The error for a feed's table that is not among `known`.
Error missing_table(const FeedSpec& feed, const Names& known);

}  // namespace tidemark
