#include "proposal/warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sources/source.h"

namespace tidemark::proposal {
namespace {

constexpr std::int64_t kManyRows = 1'000'000;

std::string at_source(const FeedSpec& feed, const std::string& column) {
  for (const auto& [name, source_name] : feed.rename) {
    if (same_name(name.text, column)) return source_name.text;
  }
  return column;
}

std::string unindexed_watermark(Source& source, const Relation& relation, const Outline& outline,
                                const std::string& watermark) {
  const auto column = std::ranges::find_if(
      relation.columns, [&](const SourceColumn& each) { return same_name(each.name, watermark); });
  if (column == relation.columns.end() ||
      contains(outline.indexed(relation.primary_key), watermark))
    return {};
  return fmt::format(
      "no index begins with the watermark '{}', so each run scans the whole table\n"
      "Have one made, as in: CREATE INDEX {} ON {} ({})",
      column->name, source.sql().name(relation.path.back() + "_" + column->name), relation.sql,
      source.sql().name(column->name));
}

std::string large_snapshot(Source& source, const Relation& relation, const Outline& outline) {
  const bool has_shortcut =
      !relation.layout.empty() || (source.sql().digests() != nullptr && relation.hashable);
  if (has_shortcut || outline.rows.value_or(0) < kManyRows) return {};
  return fmt::format(
      "a snapshot of this source moves all of about {} rows in each run\n"
      "If a column says when a row was last written, index it and use `capture: watermark`.",
      fmt::group_digits(outline.rows.value_or(0)));
}

std::string warning_for(Source& source, const FeedSpec& feed) {
  const Relation relation = source.describe(feed);
  const std::optional<Outline> outline = source.outline(relation);
  if (!outline) return {};
  if (!feed.watermark) return large_snapshot(source, relation, *outline);
  return unindexed_watermark(source, relation, *outline,
                             at_source(feed, feed.watermark->column.text));
}

}  // namespace

Names warnings_of_slowness(const Project& project) {
  Names warnings;
  std::map<std::string, std::unique_ptr<Source>> sources;  // Null for one that cannot be reached.
  for (const Step& step : project.steps) {
    const auto* feed = step.as<FeedSpec>();
    if (feed == nullptr || feed->table.empty() || feed->is_recorded()) continue;
    try {
      const auto [entry, is_new] = sources.try_emplace(feed->source.text);
      if (is_new) entry->second = connect(project.sources.at(feed->source.text));
      const std::string warning = entry->second ? warning_for(*entry->second, *feed) : "";
      if (!warning.empty())
        warnings.push_back(fmt::format("{}: warning: {}", step.name.text, warning));
    } catch (const Error& error) {
      if (error.fault() == Fault::Interrupted) throw;
    }
  }
  return warnings;
}

}  // namespace tidemark::proposal
