#include "capture/buckets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "model/journal.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

constexpr std::int64_t kRowsPerBucket = 256;
constexpr std::int64_t kFewestBuckets = 16;
constexpr std::int64_t kMostBuckets = 65'536;
constexpr std::int64_t kToleratedSkew = 16;
constexpr std::size_t kMostRanges = 256;

}  // namespace

Buckets::Buckets(Work& work, const std::string& held)
    : key_(work.state.is_bag() ? work.state.visible_columns()
                               : pick(work.state.columns, work.state.key)),
      count_(std::clamp(work.state.rows / kRowsPerBucket, kFewestBuckets, kMostBuckets)) {
  if (!key_.front().type.is_integer() || work.state.is_bag()) return;
  const Row bounds =
      work.rows(fmt::format("SELECT min({0}), max({0}) FROM {1} r", sql::quote(key_.front().name),
                            Journal(work.name(), work.state).table()))[0];
  lowest_ = bounds[0].integer();
  highest_ = bounds[1].integer();
  width_ = (highest_ / count_) - (lowest_ / count_) + 1;
  // Dense keys are even, and need no closer look.
  if (key_.size() == 1 && width_ <= kRowsPerBucket * kToleratedSkew) return;
  const Cell fullest =
      work.value(fmt::format("SELECT count(*) FROM {} r GROUP BY {} ORDER BY 1 DESC LIMIT 1", held,
                             number(work.dialect.digests(sql::Recipe::Md5))));
  if (fullest.integer() > std::max(work.state.rows / count_, kRowsPerBucket) * kToleratedSkew)
    width_ = 0;
}

std::string Buckets::number(const sql::Digests& digests) const {
  if (width_ > 0) return digests.quotient(digests.name(key_.front().name), width_);
  return digests.remainder(sql::row_hash(digests, key_), count_);
}

Names Buckets::count_by_index(const std::string& rows, std::size_t parts) const {
  if (width_ == 0 || lowest_ < 0 || highest_ > kInfinity - width_) return {};
  const std::int64_t last = highest_ / width_;
  const std::int64_t share = ((last - (lowest_ / width_)) / static_cast<std::int64_t>(parts)) + 1;
  Names queries;
  for (std::int64_t first = lowest_ / width_, left = last - first + 1; left > 0; left -= share) {
    queries.push_back(fmt::format(
        R"(WITH RECURSIVE buckets(__n) AS (
           SELECT CAST({0} AS BIGINT) UNION ALL SELECT __n + 1 FROM buckets WHERE __n < {1})
         SELECT __n, (SELECT count(*) FROM {2} r WHERE {3} >= __n * {4} AND {3} < (__n + 1) * {4})
         FROM buckets)",
        first, first + std::min(share, left) - 1, rows, sql::quote(key_.front().name), width_));
    first += std::min(share, left);
  }
  return queries;
}

std::string Buckets::among(const sql::Digests& digests, std::vector<std::int64_t> buckets) const {
  std::ranges::sort(buckets);
  Names ranges;
  if (width_ > 0) {
    const auto adjacent = [](std::int64_t left, std::int64_t right) { return right - 1 == left; };
    for (const auto run : buckets | std::views::chunk_by(adjacent)) {
      // Division rounds towards zero, so a negative bucket lies below its multiple of the width.
      const __int128_t width = width_;
      ranges.push_back(fmt::format("{} BETWEEN {} AND {}", digests.name(key_.front().name),
                                   (run.front() * width) - (run.front() > 0 ? 0 : width - 1),
                                   (run.back() * width) + (run.back() < 0 ? 0 : width - 1)));
    }
  }
  if (!ranges.empty() && ranges.size() <= kMostRanges) return "(" + join(ranges, " OR ") + ")";
  Names lists;
  for (const auto some : buckets | std::views::chunk(digests.longest_list())) {
    lists.push_back(fmt::format("{} IN ({})", number(digests), fmt::join(some, ", ")));
  }
  return "(" + join(lists, " OR ") + ")";
}

}  // namespace tidemark
