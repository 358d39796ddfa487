// The position of a watermark has three parts.
//
// Every row stamped below `floor` has been read, so reading starts there. The floor rises to a
// surveyed mark only once the transactions that were open at that survey have ended; until then
// the mark waits as a `claim`. Where transactions cannot be seen, the lookback stands in.
//
// A row stamped below `through` that has not been written since `version` has been read too.
// That keeps reading cheap while an open transaction holds the floor down.
#include "capture/watermark.h"

#include <fmt/format.h>

#include <algorithm>

#include "capture/snapshot.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

class WatermarkCapture {
 public:
  WatermarkCapture(const Feed& feed, const WatermarkSpec& spec, const Survey& survey)
      : feed_(feed),
        spec_(spec),
        survey_(survey),
        stamp_(survey.stamp),
        position_(feed.work.state.capture.watermark),
        now_(feed.work.orders.now),
        horizon_(stamp_.horizon(now_)) {}

  void run() {
    if (feed_.work.edited() || position_.stamp != stamp_.scale()) {
      position_ = {.stamp = stamp_.scale(), .reconciled_at = micros(now_)};
      if (!feed_.store.journal().empty()) position_.reconciled_at = kMinusInfinity;
    }
    if (feed_.options.from || feed_.options.to) return read_again();

    const bool first = feed_.store.journal().empty();
    const bool reconciles = feed_.reconcile_is_due(position_.reconciled_at);
    if (first ? spec_.window.has_value() : !reconciles) {
      follow();
    } else {
      compare_whole(feed_, young_rows());
      position_.reconciled_at = micros(now_);
    }
    advance();
  }

 private:
  [[nodiscard]] std::string at_source(MarkRange range) const {
    return feed_.source.sql().within(stamp_.at_source(), range);
  }

  [[nodiscard]] std::string name_at_source() const {
    return feed_.source.sql().name(stamp_.at_source().name);
  }

  [[nodiscard]] const Column& column() const { return feed_.selection.columns()[stamp_.index()]; }

  [[nodiscard]] std::string in_warehouse(MarkRange range) const {
    return stamp_.within(feed_.work.dialect, column(), range);
  }

  [[nodiscard]] std::optional<YoungRows> young_rows() const {
    if (!spec_.lag) return std::nullopt;
    return YoungRows{.at_source = fmt::format("({} IS NOT NULL AND {})", name_at_source(),
                                              at_source({.from = horizon_})),
                     .in_warehouse = in_warehouse({.from = horizon_})};
  }

  [[nodiscard]] Mark start() const {
    const Mark floor = std::min(position_.floor, survey_.mark.value_or(position_.floor));
    const bool looks_back =
        spec_.lookback || !survey_.writers || feed_.selection.source_column(stamp_.index()).cached;
    const Mark lookback = looks_back ? stamp_.lookback() : 0;
    return floor < MarkRange::kLowest + lookback ? MarkRange::kLowest : floor - lookback;
  }

  [[nodiscard]] bool claim_has_cleared() const {
    const auto blocks = [&](const std::string& writer) {
      return writer == Transactions::kUnnamedWriter || contains(position_.claim_writers, writer);
    };
    return std::ranges::none_of(survey_.writers.value_or(Names{}), blocks);
  }

  [[nodiscard]] bool nobody_writes() const { return !survey_.writers || survey_.writers->empty(); }

  /// The floor, once all that the view shows has been read.
  [[nodiscard]] Mark settled() const {
    if (nobody_writes()) return survey_.mark.value_or(position_.floor);
    return claim_has_cleared() ? std::max(position_.floor, position_.claim) : position_.floor;
  }

  void advance() {
    position_.floor = settled();
    if (claim_has_cleared()) {
      position_.claim = nobody_writes() ? kMinusInfinity : survey_.mark.value_or(kMinusInfinity);
      position_.claim_writers = survey_.writers.value_or(Names{});
    }
    position_.through = horizon_;
    position_.version = feed_.version();
  }

  /// A condition that leaves out rows which are known to have been read.
  [[nodiscard]] std::string unread() const {
    const auto written = feed_.written_since(position_.version);
    if (!written) return kEveryRow;
    if (position_.through == MarkRange::kHighest) return *written;
    return fmt::format("({} OR {} OR {} IS NULL)", *written, at_source({.from = position_.through}),
                       name_at_source());
  }

  /// A new row and a held one may share a key that the source does not enforce.
  void refuse_shared_keys(const std::string& rows) const {
    const Names key = feed_.selection.key();
    if (key.empty() || feed_.selection.key_is_primary() || feed_.store.journal().empty()) return;
    const SourceSql& dialect = feed_.source.sql();
    Names values;
    Names matches;
    for (const std::string& name : key) {
      values.push_back(dialect.name(name));
      matches.push_back(fmt::format("a.{0} = b.{0}", dialect.name(name)));
    }
    // The source may take unlike keys for equal, so they are counted in the warehouse.
    const Temp keys = feed_.work.temp(*feed_.source.read(
        fmt::format("SELECT {} FROM {} a WHERE EXISTS (SELECT 1 FROM {} b WHERE {})", join(values),
                    feed_.selection.rows(), rows, join(matches, " AND ")),
        pick(feed_.selection.columns(), key)));
    refuse_bad_keys(feed_.work.rows(bad_keys(keys.name, key)), key);
  }

  void read(MarkRange range, bool with_nulls, const std::string& filter) const {
    const auto or_null = [&](const std::string& condition, const std::string& name) {
      return with_nulls ? fmt::format("({} OR {} IS NULL)", condition, name) : condition;
    };
    const std::string rows =
        feed_.selection.rows(or_null(at_source(range), name_at_source()) + " AND " + filter);
    refuse_shared_keys(rows);
    // A keyed row that is missing from a range may only have moved to another.
    feed_.load(feed_.read(rows),
               feed_.work.state.is_bag()
                   ? std::optional(or_null(in_warehouse(range), sql::quote(column().name)))
                   : std::nullopt);
  }

  /// The end of the first window from `from` on that has rows, if there are windows and it is over.
  [[nodiscard]] std::optional<Mark> window_end(Mark from, const std::string& filter) const {
    if (!spec_.window) return std::nullopt;
    const MarkRange range{.from = std::max(from, micros(kBeginning)),
                          .to = std::min(horizon_, stamp_.mark_of(now_))};
    const auto first = stamp_.extreme(
        feed_.source, "min", feed_.selection.from_where(at_source(range) + " AND " + filter));
    if (!first) return std::nullopt;
    const Mark end = stamp_.window_end(std::max(*first, range.from));
    return end > from && end < range.to ? std::optional(end) : std::nullopt;
  }

  void follow() {
    Mark from = start();
    const std::string filter = unread();
    while (const auto next = window_end(from, filter)) {
      const Mark end = *next;
      read({.from = from, .to = end}, false, filter);
      feed_.store.guard_deletes();
      position_.floor = std::max(position_.floor, std::min(end, settled()));
      if (position_.through == MarkRange::kLowest) position_.version = feed_.version();
      position_.through = std::max(position_.through, end);
      feed_.commit();
      from = end;
    }
    read({.from = from, .to = horizon_}, true, filter);
  }

  void read_again() const {
    MarkRange range{.to = horizon_};
    if (const auto& from = feed_.options.from) range.from = stamp_.parse(*from);
    if (const auto& to = feed_.options.to) range.to = std::min(range.to, stamp_.parse(*to));
    if (feed_.options.from && feed_.options.to &&
        range.from >= stamp_.parse(feed_.options.to.value_or(""))) {
      throw Error(Fault::Usage, "--from is not before --to", "The range ends just before --to.");
    }
    read(range, false, kEveryRow);
  }

  const Feed& feed_;
  const WatermarkSpec& spec_;
  const Survey& survey_;
  const Stamp& stamp_;
  WatermarkState& position_;
  Instant now_;
  Mark horizon_;
};

}  // namespace

void capture_by_watermark(const Feed& feed, const WatermarkSpec& spec, const Survey& survey) {
  WatermarkCapture(feed, spec, survey).run();
}

}  // namespace tidemark
