#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/progress.h"
#include "capture/readers.h"
#include "capture/source_view.h"
#include "model/feed_store.h"

namespace tidemark {

struct CaptureOptions {
  /// Read every row, and accept a replaced source and columns that must become text.
  bool full = false;
  /// Read this watermark range and no other, and leave the position alone.
  std::optional<std::string> from;
  std::optional<std::string> to;
};

/// What every capture method works with.
struct Feed {
  Work& work;
  const FeedSpec& spec;
  Source& source;
  Selection& selection;
  Readers& readers;
  FeedStore& store;
  const CaptureOptions& options;
  Progress& progress;
  /// Makes the work so far durable.
  const std::function<void()>& commit;

  /// Reads `rows` ahead, and reports their progress.
  [[nodiscard]] Stream watched(Stream rows) const;
  /// Streams `rows`, a subquery with the selection's columns.
  [[nodiscard]] Stream read(const std::string& rows) const;
  /// Streams the feed's rows that meet a condition for which the whole table must be read.
  [[nodiscard]] Stream scan(const std::string& condition = kEveryRow) const;
  /// Takes `rows` into the store; see Delivery.
  void load(Stream rows, const std::optional<std::string>& covers,
            const std::string& deferred = "FALSE") const;
  /// The rows of queries whose results are `width` BIGINTs.
  [[nodiscard]] std::vector<std::vector<std::optional<std::int64_t>>> integers(
      Names queries, std::size_t width) const;

  [[nodiscard]] std::int64_t rows_at_source() const;
  [[nodiscard]] std::int64_t rows_mirrored() const;

  /// Gives the columns that are new to the feed their values.
  void fill_new_columns() const;
  /// `last` is when the feed was last compared whole, or kMinusInfinity if it must be.
  [[nodiscard]] bool reconcile_is_due(std::int64_t last) const;

  /// See Transactions.
  [[nodiscard]] std::string version() const;
  [[nodiscard]] std::optional<std::string> written_since(const std::string& version) const;
};

/// Brings the feed at work in step with its source.
void capture(Work& work, SourceView& view, const CaptureOptions& options, Progress& progress,
             const std::function<void()>& commit);

/// Checks the feed against its source and gives it its columns, but no rows. `past` is its state
/// in the real warehouse, if it has one.
void capture_shape(Work& work, SourceView& view, const State* past);

}  // namespace tidemark
