#include "capture/snapshot.h"

#include <fmt/format.h>

#include <future>
#include <map>

#include "base/probe.h"
#include "capture/buckets.h"

namespace tidemark {
namespace {

/// By bucket: the number of rows, and their checksum.
using Summary = std::map<std::optional<std::int64_t>, std::vector<std::optional<std::int64_t>>>;

Summary by_bucket(std::vector<std::vector<std::optional<std::int64_t>>> rows) {
  Summary summary;
  for (auto& row : rows) {
    if (row[1] != 0) summary[row[0]] = std::move(row);
  }
  return summary;
}

/// Reads again the buckets whose counts differ from the source's, or, `with_values`, whose
/// checksums do.
void mend_buckets(const Feed& feed, const sql::Digests& at_source, bool with_values,
                  const std::string& deferred) {
  Work& work = feed.work;
  const sql::Digests& in_warehouse = work.dialect.digests(at_source.recipe());
  const Columns& columns = feed.selection.columns();
  const Buckets buckets(work, feed.store.journal().mirror());
  const auto summary_of = [&](const std::string& rows, const sql::Digests& digests) {
    return fmt::format(
        "SELECT tidemark_bucket, count(*){} FROM (SELECT {} AS tidemark_bucket, r.* FROM {} r) b "
        "GROUP BY tidemark_bucket",
        with_values ? ", " + sql::checksum(digests, columns) : "", buckets.number(digests), rows);
  };
  Names queries;
  if (!with_values && feed.selection.key_is_indexed())
    queries = buckets.count_by_index(feed.selection.rows(), feed.readers.count());
  if (queries.empty()) queries = {summary_of(feed.selection.rows(), at_source)};
  auto asked =
      std::async(std::launch::async, [&] { return feed.integers(queries, with_values ? 3 : 2); });
  Summary ours = by_bucket(
      read_integers(*work.db.query(summary_of(feed.store.journal().mirror(), in_warehouse))));
  const Summary theirs = by_bucket(asked.get());

  std::int64_t all_rows = 0;
  std::int64_t rows_to_read = 0;
  std::vector<std::int64_t> differing;
  for (const auto& [bucket, figures] : theirs) {
    const std::int64_t rows = figures[1].value_or(0);
    all_rows += rows;
    if (bucket && ours[bucket] != figures) {
      differing.push_back(*bucket);
      rows_to_read += rows;
    }
  }
  for (const auto& [bucket, figures] : ours) {
    if (bucket && !theirs.contains(bucket)) differing.push_back(*bucket);
  }
  if (theirs.contains(std::nullopt) || rows_to_read * 2 > all_rows) {
    return feed.load(feed.scan(), "TRUE", deferred);
  }
  probe(with_values ? "shortcut.checksums" : "shortcut.key_ranges");
  if (differing.empty()) return;
  feed.load(feed.read(fmt::format("(SELECT * FROM {} r WHERE {})", feed.selection.rows(),
                                  buckets.among(at_source, differing))),
            buckets.among(in_warehouse, differing), deferred);
}

/// Once every written row is in, the source can only have fewer rows than the mirror.
void read_written(const Feed& feed, const std::string& written, const sql::Digests& digests) {
  probe("shortcut.row_versions");
  const Delivery delivery{.rows = feed.work.temp(*feed.scan(written)), .key_is_certain = true};
  if (feed.spec.rules.deletes == ChangeRules::Deletes::Keep) return feed.store.merge(delivery);
  auto theirs = std::async(std::launch::async, [&] { return feed.rows_at_source(); });
  feed.store.merge(delivery);
  const std::int64_t ours = feed.rows_mirrored();
  if (theirs.get() == ours) return probe("shortcut.counts_agree");
  mend_buckets(feed, digests, false, "FALSE");
}

}  // namespace

void compare_whole(const Feed& feed, const std::optional<YoungRows>& young) {
  std::string& version = feed.work.state.capture.compared_version;
  const sql::Digests* digests =
      feed.selection.relation().hashable ? feed.source.sql().digests() : nullptr;
  const std::string deferred = young ? young->in_warehouse : "FALSE";
  // Rows can meet a `where`, or come of age, without being written. And without a key that the
  // source enforces, a duplicate could hide a delete from the counts.
  const bool versions_suffice = !feed.work.orders.thorough && feed.spec.where.empty() && !young &&
                                feed.selection.key_is_certain();
  const auto written = versions_suffice ? feed.written_since(version) : std::nullopt;

  if (feed.store.journal().empty()) {
    feed.load(feed.scan(young ? "NOT " + young->at_source : kEveryRow), "TRUE");
  } else if (digests == nullptr || feed.options.full || feed.work.edited()) {
    feed.load(feed.scan(), "TRUE", deferred);
  } else if (written) {
    read_written(feed, *written, *digests);
  } else {
    mend_buckets(feed, *digests, true, deferred);
  }
  version = young ? "" : feed.version();
}

}  // namespace tidemark
