#include <fmt/format.h>

#include <algorithm>

#include "proposal/choice/draft.h"
#include "proposal/vocabulary.h"

namespace tidemark::proposal {
namespace {

using enum Meaning;

/// Comparing fewer rows than this takes moments, and misses nothing.
constexpr std::int64_t kManyRows = 100'000;

/// Whether `step` is the feed, or its flat table.
bool stems_from(const Star& star, const std::string& step, const std::string& feed) {
  const auto flat = std::ranges::find(star.tables, step, &FlatTable::name);
  return (flat == star.tables.end() ? step : flat->from) == feed;
}

bool looks_in(const Star& star, const std::string& step, const std::string& feed) {
  const auto flat = std::ranges::find(star.tables, step, &FlatTable::name);
  return flat != star.tables.end() && std::ranges::contains(flat->lookups, feed, &Lookup::from);
}

void find_use(const Draft& draft, const Table& table, Feed& feed) {
  const Star& star = draft.star;
  Names hosts;
  const auto ask = [&](const auto& step) {
    if (stems_from(star, step.from, feed.name)) feed.use = step.name;
    if (looks_in(star, step.from, feed.name)) hosts.push_back(step.name);
  };
  std::ranges::for_each(star.facts, ask);
  feed.is_counted = !feed.use.empty();
  std::ranges::for_each(star.dimensions, ask);
  if (feed.use.empty() && !hosts.empty()) feed.use = "part of " + join(hosts);
  // Files are put in a folder to be loaded. A database holds much that nobody reports on.
  feed.is_loaded =
      table.obstacle.empty() && (!feed.use.empty() || table.files || star.facts.empty());
  if (!feed.use.empty()) return;
  if (feed.is_loaded) {
    feed.use = "staging." + feed.name;
  } else if (!table.obstacle.empty()) {
    feed.use = "left out: " + table.obstacle;
  } else {
    feed.use = draft.natures.of(table) == Nature::Bridge
                   ? "left out: it pairs many with many, which would count facts twice"
                   : "left out: no fact leads to it";
  }
}

/// Returns the reason.
std::string choose_capture(const Draft& draft, const Table& table, Feed& feed) {
  const Names stamps = table.meaning({LastWrite});
  if (stamps.empty()) return "Snapshot: no column says when a row was last written.";
  const auto indexed = std::ranges::find_if(
      stamps, [&](const std::string& name) { return table.column(name)->indexed; });
  const std::string& stamp = indexed == stamps.end() ? stamps.front() : *indexed;
  if (table.column(stamp)->type.is(Kind::Date))
    return fmt::format("Snapshot: {} gives only the day.", stamp);
  if (table.key.empty()) return "Snapshot: without a key, only a comparison can tell an update.";
  const bool grows = table.rows >= kManyRows || draft.natures.happens(table);
  if (grows && indexed != stamps.end()) {
    feed.watermark = stamp;
    return fmt::format(
        "Watermark: {} is indexed, and says when a row was last written. Deletes show when it "
        "reconciles.",
        stamp);
  }
  feed.changed_at = stamp;
  return grows ? fmt::format("Snapshot: {} has no index. With one, it could be a watermark.", stamp)
               : "Snapshot: it is small.";
}

Names doubts_about(const Draft& draft, const Table& table) {
  Names doubts;
  Names guesses;
  for (const Link& link : table.links) {
    if (link.guessed)
      guesses.push_back(fmt::format("{} to {}", link.columns[0], draft.schema[link.target].feed));
  }
  if (!guesses.empty()) doubts.push_back(fmt::format("Linked by name alone: {}.", join(guesses)));
  if (table.key.empty()) doubts.emplace_back("It has no key, so equal rows are all kept.");
  const auto flag = std::ranges::find_if(table.columns, names_deletion, &TableColumn::name);
  if (flag != table.columns.end()) {
    doubts.push_back(
        fmt::format("Rows marked by {} still count, unless you add `deleted_when`.", flag->name));
  }
  return doubts;
}

}  // namespace

void add_feed(Draft& draft, const Table& table) {
  Feed feed{.name = table.feed,
            .path = table.path,
            .files = table.files,
            .rows = table.rows,
            .key = table.key_is_declared ? Names{} : table.key,
            .secrets = table.meaning({Secret}),
            .bulk = table.meaning({Bulk})};
  for (const TableColumn& column : table.columns) {
    if (!column.source_name.empty()) feed.rename.emplace_back(column.name, column.source_name);
  }
  find_use(draft, table, feed);
  if (feed.is_loaded) {
    if (!table.files) feed.notes.push_back(choose_capture(draft, table, feed));
    feed.notes.append_range(table.notes + doubts_about(draft, table));
  }
  draft.star.feeds.push_back(std::move(feed));
}

}  // namespace tidemark::proposal
