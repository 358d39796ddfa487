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
    const bool reconciles = reconcile_is_due();
    if (first ? spec_.window.has_value() : !reconciles) {
      follow();
    } else {
      compare_whole(feed_, young_rows());
      position_.reconciled_at = micros(now_);
    }
    advance();
  }

 private:
  [[nodiscard]] bool reconcile_is_due() const {
    const auto every = feed_.spec.reconcile;
    return feed_.work.orders.thorough || position_.reconciled_at == kMinusInfinity ||
           (every && now_ >= instant_at(position_.reconciled_at) + *every);
  }

  [[nodiscard]] std::string at_source(MarkRange range) const {
    return feed_.source.sql().within(stamp_.at_source(), range);
  }

  [[nodiscard]] const Column& column() const { return feed_.selection.columns()[stamp_.index()]; }

  [[nodiscard]] std::string in_warehouse(MarkRange range) const {
    return stamp_.within(feed_.work.dialect, column(), range);
  }

  [[nodiscard]] std::optional<YoungRows> young_rows() const {
    if (!spec_.lag) return std::nullopt;
    return YoungRows{.at_source = fmt::format("coalesce({}, FALSE)", at_source({.from = horizon_})),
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
    if (!written) return "TRUE";
    if (position_.through == MarkRange::kHighest) return *written;
    return fmt::format("({} OR {} OR {} IS NULL)", *written, at_source({.from = position_.through}),
                       sql::quote(stamp_.at_source().name));
  }

  /// A new row and a held one may share a key that the source does not enforce.
  void refuse_shared_keys(const std::string& rows) const {
    const Names key = feed_.selection.key();
    if (key.empty() || feed_.selection.key_is_primary() || feed_.store.journal().empty()) return;
    const std::string with_those_keys =
        fmt::format("(SELECT * FROM {0} a WHERE ({1}) IN (SELECT {1} FROM {2} b))",
                    feed_.selection.rows(), sql::list(key), rows);
    const Columns columns = pick(feed_.selection.columns(), key) +
                            Columns{{.name = "count", .type = {.kind = Kind::BigInt}}};
    refuse_bad_keys(to_rows(*feed_.source.read(bad_keys(with_those_keys, key), columns),
                            feed_.work.project.zone),
                    key);
  }

  void read(MarkRange range, bool with_nulls, const std::string& filter) const {
    const auto or_null = [&](const std::string& condition, const std::string& name) {
      return with_nulls ? fmt::format("({} OR {} IS NULL)", condition, sql::quote(name))
                        : condition;
    };
    const std::string rows =
        feed_.selection.rows(or_null(at_source(range), stamp_.at_source().name) + " AND " + filter);
    refuse_shared_keys(rows);
    // A keyed row that is missing from a range may only have moved to another.
    feed_.load(rows, feed_.work.state.is_bag()
                         ? std::optional(or_null(in_warehouse(range), column().name))
                         : std::nullopt);
  }

  /// The ends of the windows from `from` on that have rows and are over.
  [[nodiscard]] std::vector<Mark> window_ends(Mark from, const std::string& filter) const {
    const MarkRange range{.from = std::max(from, micros(kBeginning)),
                          .to = std::min(horizon_, stamp_.mark_of(now_))};
    std::vector<Mark> ends;
    for (const auto& row : feed_.integers(
             fmt::format("SELECT DISTINCT {} {} ORDER BY 1",
                         feed_.source.sql().slot(stamp_.at_source()),
                         feed_.selection.from_where(at_source(range) + " AND " + filter)),
             1)) {
      const Mark end = stamp_.window_end(row[0].value_or(0) * SourceSql::kSlot.count());
      if (end > (ends.empty() ? from : ends.back()) && end < range.to) ends.push_back(end);
    }
    return ends;
  }

  void follow() {
    Mark from = start();
    const std::string filter = unread();
    for (const Mark end : spec_.window ? window_ends(from, filter) : std::vector<Mark>{}) {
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
    read(range, false, "TRUE");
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
