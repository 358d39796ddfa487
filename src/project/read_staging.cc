#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "project/capture_method.h"
#include "project/read_step.h"

namespace tidemark {
namespace {

WatermarkSpec read_watermark(const Yaml& entry) {
  WatermarkSpec spec{.column = entry.need("watermark").word(),
                     .lookback = entry.word("lookback"),
                     .lag = entry.duration("lag")};
  if (spec.lookback && !parse_number<std::uint32_t>(spec.lookback->text)) {
    std::ignore = entry.duration("lookback");
  }
  if (const auto window = entry.word("window")) {
    spec.window = choose(Choice::Window, *window) == 0 ? Period::Day : Period::Hour;
  }
  return spec;
}

/// Splits at the dots that are not between double quotes.
Names split_path(std::string_view path) {
  Names parts(1);
  bool quoted = false;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const bool opens = path[i] == '"' && !quoted && parts.back().empty();
    if (quoted && path.substr(i).starts_with("\"\"")) {
      parts.back() += path[++i];
    } else if (opens || (quoted && path[i] == '"')) {
      quoted = opens;
    } else if (path[i] == '.' && !quoted) {
      parts.emplace_back();
    } else {
      parts.back() += path[i];
    }
  }
  return parts;
}

void read_capture(const Yaml& entry, FeedSpec& feed) {
  if (const auto capture = entry.word("capture")) {
    feed.capture = static_cast<Capture>(choose(Choice::Capture, *capture));
    if (feed.is_recorded() && feed.table.empty()) {
      throw capture->error(
          fmt::format("`capture: {}` needs a table, and not a query", capture->text),
          "Give each table a feed, and join them in one of `tables`.");
    }
  }
  const auto refuse = [&](const std::string& key) {
    if (const Yaml* stray = entry.find(key)) {
      throw stray->key().error(
          fmt::format("'{}' has no effect on a {}", key, name_of(feed.capture)),
          "Add `capture: watermark`, or remove it.");
    }
  };
  if (feed.capture == Capture::Watermark) feed.watermark = read_watermark(entry);
  // Under a trigger or a log these may stay, so that trying one costs a single word.
  if (feed.capture == Capture::Snapshot)
    std::ranges::for_each(Names{"watermark", "lookback", "window", "lag", "reconcile"}, refuse);
  if (const auto reconcile = entry.word("reconcile"); !reconcile || reconcile->text != "never") {
    feed.reconcile = entry.duration("reconcile").value_or(std::chrono::days{7});
  }
}

LookupSpec read_lookup(const Yaml& entry) {
  entry.conform_to(Part::Lookup);
  LookupSpec lookup{.from = entry.need("from").word(),
                    .match = entry.pairs("match"),
                    .take = entry.pairs("take"),
                    .at = entry.word("at")};
  if (lookup.match.empty()) {
    throw lookup.from.error(fmt::format("the lookup in {} has no 'match'", lookup.from.text),
                            "Add `match: {column: its_column}`.");
  }
  lookup.says_latest = lookup.at && lookup.at->text == "latest";
  if (lookup.says_latest) lookup.at.reset();
  const auto missing = entry.word("missing");
  lookup.keeps_missing = missing && choose(Choice::Missing, *missing) == 1;
  return lookup;
}

Step read_sql_table(const Yaml& entry) {
  entry.conform_to(Part::SqlTable);
  return {.spec = SqlTableSpec{.sql = entry.need("sql").word(),
                               .inputs = entry.words("inputs"),
                               .rules = read_rules(entry)},
          .definition = entry.canonical()};
}

}  // namespace

std::string_view name_of(Capture method) {
  static const Names methods = words_of(Choice::Capture);
  return methods.at(std::to_underlying(method));
}

void read_origin(const Yaml& entry, FeedSpec& feed) {
  const auto from = entry.word("from");
  const bool is_query = entry.find("query") != nullptr;
  if (from.has_value() == is_query || (from && entry.find("source") != nullptr)) {
    throw entry.key().error(
        fmt::format("feed {} must read one table, one query or files", entry.key().text),
        "Give `from: SOURCE.TABLE`, or `source` and `query`, or `files`.");
  }
  if (!from) {
    feed.source = entry.need("source").word();
    feed.query = entry.need("query").word().text;
    return;
  }
  const Names path = split_path(from->text);
  if (path.size() < 2 || path.size() > 3 || contains(path, "")) {
    throw from->error(fmt::format("'{}' does not name a table of a source", from->text),
                      "Write SOURCE.TABLE or SOURCE.SCHEMA.TABLE.");
  }
  feed.source = {.text = path.front(), .line = from->line};
  feed.table.assign(path.begin() + 1, path.end());
}

ChangeRules read_rules(const Yaml& entry) {
  ChangeRules rules{.key = entry.words("key"),
                    .changed_at = entry.word("changed_at"),
                    .deleted_when = entry.word("deleted_when"),
                    .personal = entry.words("personal")};
  if (rules.changed_at && rules.changed_at->text == "previous_run") {
    rules.changed_at.reset();
    rules.dated_at_previous_run = true;
  }
  if (const auto deletes = entry.word("deletes")) {
    rules.deletes = static_cast<ChangeRules::Deletes>(choose(Choice::Deletes, *deletes));
  }
  return rules;
}

RejectLimit read_reject_limit(const Yaml& entry) {
  const Word word = entry.word("reject_limit").value_or(Word{.text = "0"});
  if (word.text == "unlimited") return {.most = std::numeric_limits<double>::infinity()};
  const bool percent = word.text.ends_with('%');
  const auto most =
      parse_number<double>(trim(word.text.substr(0, word.text.size() - (percent ? 1 : 0))));
  if (most && *most >= 0) return {.most = *most, .percent = percent};
  throw word.error(fmt::format("'{}' is not a reject_limit", word.text),
                   "Write a count such as 100, a share such as 1%, or unlimited.");
}

Step read_feed(const Yaml& entry) {
  if (entry.find("files") != nullptr) return read_file_feed(entry);
  if (same_name(entry.word("capture").value_or(Word{}).text, "push")) return read_push_feed(entry);
  entry.conform_to(Part::Feed);
  FeedSpec feed{.where = entry.word("where").value_or(Word{}).text,
                .columns = entry.words("columns"),
                .exclude = entry.words("exclude"),
                .rename = entry.pairs("rename"),
                .rules = read_rules(entry)};
  read_origin(entry, feed);
  read_capture(entry, feed);
  // Only what decides which rows the feed has: an edit of these makes it read everything again.
  return {.spec = std::move(feed),
          .definition = entry.canonical({"from", "source", "query", "where", "columns", "exclude",
                                         "rename", "deletes", "deleted_when"})};
}

Step read_table(const Yaml& entry) {
  if (entry.find("sql") != nullptr) return read_sql_table(entry);
  entry.conform_to(Part::Table);
  TableSpec table{.from = entry.need("from").word(),
                  .checks = entry.pairs("checks"),
                  .columns = entry.outputs("columns")};
  if (const Yaml* lookups = entry.find("lookups")) {
    for (const Yaml& lookup : lookups->items()) table.lookups.push_back(read_lookup(lookup));
  }
  table.reject_limit = read_reject_limit(entry);
  return {.spec = std::move(table), .definition = entry.canonical()};
}

}  // namespace tidemark
