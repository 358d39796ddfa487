// Triggers, logs and change tracking are all ways in which a source records its own changes.
//
// A feed follows such a record from a position, which only the recorder can read. The position
// that comes with a backlog stands for exactly what the open view shows. So a feed may begin by
// reading the table in that view, and go on from there without gap or overlap.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sources/recording.h"
#include "sources/source.h"

namespace arrow {
class ArrayBuilder;
}

namespace tidemark {

/// How a source spells values in its records. They must come out as Source::read() gives them.
class Spelling {
 public:
  virtual ~Spelling() = default;

  /// Appends the value as the type of `column`, or throws a Misfit.
  virtual void decode(std::string_view text, const Column& column,
                      arrow::ArrayBuilder& out) const = 0;
  /// The value in the source's SQL, for a UNION with its own column.
  [[nodiscard]] virtual std::string constant(std::string_view text,
                                             const SourceColumn& column) const = 0;
};

struct Follower {
  std::string feed;
  Relation relation;
  std::string position;  ///< Empty if it has none yet.
};

/// What lies between a follower's position and the view.
struct Backlog {
  Recording changes;  ///< Empty if it had no position, or that is lost.
  std::string position;
  bool lost = false;  ///< The source no longer holds what follows the old position.
  /// Differs from the last whenever rows may have changed without a record.
  std::string layout;
  bool may_lack_deletes = false;  ///< Only counting the rows can tell.
};

/// What a source keeps only because a follower has not acknowledged it.
struct Retained {
  std::optional<std::int64_t> bytes;
  std::optional<std::int64_t> rows;
};

struct ViewTerms {
  bool exact = true;       ///< Otherwise the recorder may spare the source a lock.
  bool may_repair = true;  ///< It may make a replication slot again.
};

/// Works through the Source that made it, for one project: the subscriber.
class Recorder {
 public:
  virtual ~Recorder() = default;

  /// The statements still needed to record the changes of these followers, and of no others.
  virtual Names installation(std::span<const Follower> followers) = 0;
  /// Throws if an object, a privilege or a setting is missing, and says which.
  virtual void require(const Follower& follower) = 0;

  /// Calls `open`, which opens the source's view. False if the positions of read() will only be
  /// near that view, which is enough for following but not for reading a table.
  virtual bool open_view(const ViewTerms& /*terms*/, const std::function<void()>& open) {
    open();
    return true;
  }
  /// In the view: a backlog for each follower. It changes nothing, and may be repeated.
  virtual std::vector<Backlog> read(std::span<const Follower> followers) = 0;
  [[nodiscard]] virtual const Spelling& spelling() const = 0;

  /// Lets the source drop what all of the subscriber's `positions` have passed. They must be
  /// durable, and the source must be connected for writing.
  virtual void acknowledge(const Names& /*positions*/) {}
  virtual Retained retained(const std::string& /*position*/) { return {}; }
};

/// The error for something that `tidemark setup` would put right.
Error not_set_up(const std::string& problem);
Error no_plain_table(const Relation& relation);

}  // namespace tidemark
