#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/probe.h"
#include "model/journal.h"
#include "model/rollup/shape.h"
#include "model/steps.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

/// The periods that start in [first, last].
struct Stretch {
  Instant first;
  Instant last;
};

/// Covers sorted `starts` with a few stretches, leaving out the widest gaps.
std::vector<Stretch> stretches_over(const std::vector<Instant>& starts, Duration period) {
  constexpr std::size_t kMostStretches = 16;
  std::vector<Duration> gaps;
  for (std::size_t i = 1; i < starts.size(); ++i) gaps.push_back(starts[i] - starts[i - 1]);
  std::ranges::sort(gaps, std::greater{});
  Duration bridged = (period * 2) + std::chrono::days{4};
  if (gaps.size() >= kMostStretches) bridged = std::max(bridged, gaps[kMostStretches - 1]);
  std::vector<Stretch> stretches;
  for (const Instant start : starts) {
    if (stretches.empty() || start - stretches.back().last > bridged) {
      stretches.push_back({.first = start});
    }
    stretches.back().last = start;
  }
  return stretches;
}

class RollupUpdate {
 public:
  RollupUpdate(Work& work, const RollupSpec& spec) : work_(work), spec_(spec), shape_(work, spec) {}

  void run() {
    const TableLayout layout = shape_.layout();
    const bool lost = std::ranges::any_of(
        shape_.joined(), [&](const auto& role) { return work_.lost_track_of(role.dimension); });
    const std::int64_t before = published_so_far();
    if (lost || layout.columns != work_.state.columns) work_.start_over();
    const std::int64_t bound = work_.state.published_before = next_bound(before);
    work_.state.key = layout.identity;
    Target target(work_, layout);
    if (work_.must_recompute() || work_.has_news_from(spec_.from.text)) {
      require_times(work_, shape_.input(), shape_.time(), work_.input(spec_.from.text).key);
    }
    if (work_.must_recompute()) {
      target.write(shape_.aggregate(fmt::format("(SELECT * FROM ({}) r WHERE {})",
                                                rows_where("TRUE"), published(bound))),
                   target.table());
    } else if (work_.has_news() || bound != before) {
      recompute(target, dirty_periods(before, bound));
    } else {
      return probe("shortcut.nothing_due");
    }
    shape_.prepare_searches();
    work_.db.prepare_search(target.table(), {layout.time});
  }

 private:
  [[nodiscard]] std::string rows_where(const std::string& condition) const {
    return fmt::format("SELECT *, {} AS __period FROM {} r WHERE {}", shape_.period(),
                       shape_.input(), condition);
  }

  static std::string published(std::int64_t bound) {
    if (bound == kInfinity) return "TRUE";
    if (bound == kMinusInfinity) return "__period IS NULL";
    return fmt::format("(__period IS NULL OR __period < {})", sql::literal(instant_at(bound)));
  }

  /// The rows in the periods from `from` up to `to`.
  [[nodiscard]] std::string rows_between(std::int64_t from, std::int64_t to) const {
    return fmt::format("(SELECT * FROM ({}) r WHERE NOT ({}) AND {})",
                       rows_where(roughly_between(shape_.time(), instant_at(from), instant_at(to))),
                       published(from), published(to));
  }

  std::int64_t period_of(Instant instant) {
    return work_
        .value("SELECT " +
               work_.dialect.micros(work_.dialect.period(sql::literal(instant), spec_.every)))
        .integer();
  }

  std::int64_t published_so_far() {
    const std::int64_t bound = work_.state.published_before;
    const bool is_finite = bound != kInfinity && bound != kMinusInfinity;
    return work_.edited() && is_finite ? period_of(instant_at(bound)) : bound;
  }

  /// The first period that will be left unpublished.
  std::int64_t next_bound(std::int64_t before) {
    const std::int64_t limit = spec_.lag ? period_of(work_.orders.now - *spec_.lag) : kInfinity;
    if (!spec_.max_span || before >= limit) return limit;
    if (work_.orders.thorough && before != kMinusInfinity) return before;
    const Cell first = work_.value(fmt::format(
        "SELECT {} FROM {} r", work_.dialect.micros("min(__period)"), rows_between(before, limit)));
    if (first.null()) return before;
    // One and a half usual lengths always land in the next period.
    const Duration span = std::max(*spec_.max_span, usual_length(spec_.every) * 3 / 2);
    return std::min(limit, period_of(instant_at(first.integer()) + span));
  }

  /// The facts whose attributes were overwritten under them. Empty if there are none.
  std::string overwritten_rows(const RollupShape::Joined& role) {
    if (!work_.has_news_from(role.dimension)) return {};
    const State& dimension = work_.input(role.dimension);
    const std::string key = sql::quote(dimension.dimension.surrogate_key);
    // A new version has no facts yet, but a fact can know its day's key before the calendar does.
    const Temp keys = work_.temp(fmt::format(
        "SELECT DISTINCT {0} AS __key FROM {1} t GROUP BY {0}, {2} HAVING sum(__sign) {3} 0", key,
        trail_since(role.dimension, work_.position(role.dimension)), sql::list(role.attributes),
        dimension.storage == Storage::Calendar ? "<>" : "<"));
    if (keys.rows == 0) return {};
    return fmt::format("(SELECT f.* FROM {} f JOIN {} k ON k.__key = f.{})", shape_.input(),
                       keys.probe, sql::quote(role.fact_key));
  }

  Temp dirty_periods(std::int64_t before, std::int64_t bound) {
    const std::string& from = spec_.from.text;
    const std::int64_t position = work_.position(from);
    Names touched{work_.input(from).has_journal() ? Journal(work_, from).touched_since(position)
                                                  : trail_since(from, position)};
    for (const auto& role : shape_.joined()) {
      if (const std::string rows = overwritten_rows(role); !rows.empty()) touched.push_back(rows);
    }
    if (bound > before) touched.push_back(rows_between(before, bound));
    Names queries;
    for (const std::string& rows : touched) {
      queries.push_back(fmt::format("SELECT {} AS __period FROM {} r", shape_.period(), rows));
    }
    return work_.temp(fmt::format("SELECT DISTINCT __period FROM ({}) r WHERE {}",
                                  join(queries, " UNION ALL "), published(bound)));
  }

  void recompute(Target& target, const Temp& periods) {
    if (periods.rows == 0) return;
    probe("rollup.periods", periods.rows);
    std::vector<Instant> starts;
    for (const auto& row : read_integers(*work_.db.query(fmt::format(
             "SELECT {} FROM {} ORDER BY 1", work_.dialect.micros("__period"), periods.name)))) {
      if (const auto start = row.front()) starts.push_back(instant_at(*start));
    }
    // One scan for each stretch, since the warehouse skips blocks by a single range only.
    const Column& time = shape_.time();
    const Duration length = usual_length(spec_.every);
    Names scans;
    Names held;
    for (const auto& [first, last] : stretches_over(starts, length)) {
      scans.push_back(fmt::format("SELECT * FROM ({}) r WHERE __period BETWEEN {} AND {}",
                                  rows_where(roughly_between(time, first, last + (length * 2))),
                                  sql::literal(first), sql::literal(last)));
      held.push_back(fmt::format("SELECT * FROM {} WHERE {} BETWEEN {} AND {}", target.table(),
                                 kPeriodStart, sql::literal(first), sql::literal(last)));
    }
    if (std::ssize(starts) < periods.rows) {
      scans.push_back(
          fmt::format("SELECT * FROM ({}) r WHERE __period IS NULL", rows_where("TRUE")));
      held.push_back(
          fmt::format("SELECT * FROM {} WHERE {} IS NULL", target.table(), kPeriodStart));
    }
    const auto in_periods = [&](const Names& parts, std::string_view name) {
      const Column start{.name = std::string(name), .type = {.kind = Kind::TimestampTz}};
      return fmt::format("(SELECT r.* FROM ({}) r JOIN (SELECT __period AS {} FROM {}) p ON {})",
                         join(parts, " UNION ALL "), name, periods.name,
                         work_.dialect.alike({start}, "r", "p"));
    };
    target.write(shape_.aggregate(in_periods(scans, "__period")), in_periods(held, kPeriodStart));
  }

  Work& work_;
  const RollupSpec& spec_;
  RollupShape shape_;
};

/// Whether it is plain that nothing is due, without asking the warehouse about the measures.
bool is_idle(const Work& work) {
  return !work.must_recompute() && work.state.published_before == kInfinity &&
         std::ranges::all_of(work.state.positions, [&](const auto& followed) {
           return work.input(followed.first).head == followed.second;
         });
}

}  // namespace

void update(Work& work, const RollupSpec& spec) {
  if (!is_idle(work)) return RollupUpdate(work, spec).run();
  for (const auto& [followed, position] : work.state.positions) work.follow(followed, followed);
  probe("shortcut.nothing_due");
}

}  // namespace tidemark
