// What a step remembers between runs. It is stored with the step's rows, in one transaction.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>

#include "base/types.h"

namespace tidemark {

inline constexpr std::int64_t kMinusInfinity = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t kInfinity = std::numeric_limits<std::int64_t>::max();

/// The key of a feed that has none: a number that each row gets when it arrives.
inline constexpr std::string_view kRowNumber = "_row";

/// How a step's rows are kept.
enum class Storage : std::uint8_t {
  Captured,  ///< A journal that nothing could recompute: feeds and `sql` tables.
  Derived,   ///< A journal that is computed from others: tables.
  Dimension,
  Calendar,
  Fact,
  Rollup,
  Export,
};

struct JournalState {
  std::int64_t base = 0;    ///< The position before its first change.
  bool superseded = false;  ///< Some key has more than one change.
  std::string changed_at;
  Names distinct;   ///< See Outlook.
  Columns retired;  ///< No longer read, but part of the history.
  /// For new and retired columns: the position after which changes lack their value.
  std::map<std::string, std::int64_t> unfilled;
  // See model/forgotten.h: the columns that are erased, and those that tell in which rows. A
  // table has the former only until it has written its journal anew without them.
  Names forgotten;
  Names forgotten_by;
};

/// In that run, while `input` stands at `head`, each of its rows has the surrogate key `_seq +
/// offset`.
struct Numbering {
  std::int64_t run = 0;
  std::string input;
  std::int64_t head = 0;
  std::int64_t offset = 0;
};

struct DimensionState {
  std::string surrogate_key;
  std::string valid_from;
  std::string valid_to;
  bool versioned = false;
  bool one_version_each = false;  ///< As yet, whether it is versioned or not.
  Numbering numbering;
  std::int64_t last_key = 0;
  Names imported;                ///< The input's columns that an imported history has.
  std::int64_t due = kInfinity;  ///< When the next future version comes into force.
};

struct FactState {
  std::string time;
  std::map<std::string, std::string> dimensions;  ///< By surrogate key.
  bool complete = true;  ///< Its dimensions knew every key that it looked up.
};

/// Where the reading of a watermark stands. See capture/watermark.cc.
struct WatermarkState {
  std::string stamp;  ///< The column and scale that the marks belong to.
  std::int64_t floor = kMinusInfinity;
  std::int64_t through = kMinusInfinity;
  std::string version;
  std::int64_t claim = kMinusInfinity;
  Names claim_writers;
  std::int64_t reconciled_at = 0;
};

/// Where the following of a source's own record of changes stands. See sources/recorder.h.
struct RecordState {
  std::string subscriber;
  std::string origin;  ///< The method and table that the position belongs to.
  std::string position;
  std::string layout;
  std::int64_t reconciled_at = 0;
};

struct CaptureState {
  std::string identity;
  std::int64_t progress = 0;
  std::string started;  ///< See Transactions::Lineage. As of the last capture that came to its end.
  std::string compared_version;  ///< What the source showed at the last whole comparison.
  WatermarkState watermark;
  RecordState record;
  bool has_holdings = false;  ///< See capture/files/holdings.h.
  Names pushes;               ///< Those that were loaded last, which may still be in the inbox.
};

struct ExportState {
  std::string name;
  Names files;                ///< Of the last whole export.
  std::int64_t sequence = 0;  ///< The number of the last export of changes.
};

struct State {
  Storage storage = Storage::Captured;
  std::string definition;  ///< The Step::definition that its rows were made by.
  Columns columns;
  Names key;
  std::int64_t rows = 0;
  std::int64_t rejects = 0;
  std::int64_t run_at = kMinusInfinity;  ///< The run time of its last success.

  /// Positions count a step's changes. A follower that stands at `head` has seen them all; one
  /// that stands before `floor` cannot tell what changed, and recomputes everything.
  std::int64_t head = 0;
  std::int64_t floor = 0;
  /// Where it stands in what it follows.
  std::map<std::string, std::int64_t> positions;

  JournalState journal;
  CaptureState capture;
  DimensionState dimension;
  FactState fact;
  ExportState exported;
  std::int64_t published_before = kMinusInfinity;  ///< A rollup's first unpublished period.

  [[nodiscard]] bool has_journal() const { return storage <= Storage::Derived; }
  /// Whether it keeps something that could not be computed again.
  [[nodiscard]] bool holds_history() const {
    return storage == Storage::Captured || !dimension.imported.empty();
  }
  [[nodiscard]] bool is_bag() const { return key.size() == 1 && key[0] == kRowNumber; }
  /// The columns without a bag's row number.
  [[nodiscard]] Columns visible_columns() const;

  /// Makes every follower recompute everything.
  void reset_followers() { floor = ++head; }

  [[nodiscard]] std::string to_json() const;
  static State from_json(std::string_view text);
};

}  // namespace tidemark
