#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "project/read_step.h"

namespace tidemark {
namespace {

Word read_surrogate_key(const Yaml& entry) {
  return entry.word("surrogate_key")
      .value_or(Word{.text = entry.key().text + "_sk", .line = entry.key().line});
}

WallTime read_day(const Word& word) {
  const auto day = parse_time(word.text);
  if (day && day->time >= std::chrono::local_days{std::chrono::year{1} / 1 / 1}) {
    return std::chrono::floor<std::chrono::days>(day->time);
  }
  throw word.error(fmt::format("'{}' is not a date", word.text), "Write it like 2025-01-31.");
}

Step read_calendar(const Yaml& entry) {
  entry.conform_to(Part::Calendar);
  const Yaml& range = entry.need("calendar");
  range.conform_to(Part::Days);
  CalendarSpec calendar{.surrogate_key = read_surrogate_key(entry),
                        .first = read_day(range.need("from").word()),
                        .last = read_day(range.need("to").word())};
  if (calendar.last < calendar.first) {
    throw range.key().error("the calendar ends before it starts", "Swap `from` and `to`.");
  }
  return {.spec = std::move(calendar), .definition = entry.canonical()};
}

Bookkeeping read_names(const Yaml& entry) {
  Bookkeeping names;
  const std::array fields{&names.valid_from, &names.valid_to,   &names.version,
                          &names.is_current, &names.is_deleted, &names.is_inferred};
  const Names defaults = mapping_of(Part::Bookkeeping).names();
  for (const auto& [name, value] : entry.pairs("names")) {
    *fields.at(name.among(defaults, "dimension column")) = value.text;
  }
  return names;
}

ImportSpec read_import(const Yaml& entry) {
  entry.conform_to(Part::Import);
  ImportSpec import{.table = {.where = entry.word("where").value_or(Word{}).text,
                              .rename = entry.pairs("rename")},
                    .effective = entry.need("effective").word(),
                    .expires = entry.word("expires"),
                    .surrogate_key = entry.word("surrogate_key")};
  read_origin(entry, import.table);
  return import;
}

Word part_of(const Word& whole, std::string_view part) {
  part = trim(part);
  if (part.size() > 2 && part.starts_with('"') && part.ends_with('"')) {
    part = part.substr(1, part.size() - 2);
  }
  return {.text = std::string(part), .line = whole.line};
}

Role read_role(const Pair& entry) {
  const Word& written = entry.value;
  const std::string_view text = written.text;
  const std::size_t open = text.find('(');
  const std::size_t close = text.rfind(')');
  const bool enclosed = open < close && close != std::string_view::npos;
  const std::string_view after = enclosed ? trim(text.substr(close + 1)) : "";
  if (!enclosed || (!after.empty() && !same_name(after.substr(0, 3), "at "))) {
    throw written.error(fmt::format("'{}' is not a dimension lookup", text),
                        "Write DIMENSION(COLUMN, …), and then `at COLUMN` if it has its own time.");
  }
  Role role{.surrogate_key = entry.name, .dimension = part_of(written, text.substr(0, open))};
  for (const std::string& column : split(text.substr(open + 1, close - open - 1), ',')) {
    role.columns.push_back(part_of(written, column));
  }
  if (!after.empty()) role.at = part_of(written, after.substr(3));
  return role;
}

}  // namespace

Step read_dimension(const Yaml& entry) {
  if (entry.find("calendar") != nullptr) return read_calendar(entry);
  entry.conform_to(Part::Dimension);
  DimensionSpec dimension{.from = entry.need("from").word(),
                          .surrogate_key = read_surrogate_key(entry),
                          .key = entry.words("key"),
                          .effective = entry.word("effective"),
                          .history = entry.words("history"),
                          .overwrite = entry.words("overwrite"),
                          .fixed = entry.words("fixed"),
                          .previous = entry.pairs("previous"),
                          .current = entry.pairs("current"),
                          .names = read_names(entry)};
  if (const Yaml* import = entry.find("import")) dimension.import = read_import(*import);
  Names listed;
  for (const Words* list : {&dimension.history, &dimension.overwrite, &dimension.fixed}) {
    for (const Word& column : *list) {
      if (contains(listed, column.text)) {
        throw column.error(fmt::format("'{}' is listed twice in {}", column.text, entry.key().text),
                           "Keep it in one of history, overwrite and fixed. `current` and "
                           "`previous` can show it again under another name.");
      }
      listed.push_back(column.text);
    }
  }
  return {.spec = std::move(dimension), .definition = entry.canonical()};
}

Step read_fact(const Yaml& entry) {
  entry.conform_to(Part::Fact);
  FactSpec fact{.from = entry.need("from").word(),
                .time = entry.word("time"),
                .columns = entry.outputs("columns")};
  for (const Pair& role : entry.pairs("dimensions")) fact.roles.push_back(read_role(role));
  return {.spec = std::move(fact), .definition = entry.canonical()};
}

Step read_rollup(const Yaml& entry) {
  entry.conform_to(Part::Rollup);
  RollupSpec rollup{
      .from = entry.need("from").word(),
      .time = entry.word("time"),
      .every = static_cast<Period>(choose(Choice::Period, entry.need("every").word())),
      .by = entry.outputs("by"),
      .measures = entry.pairs("measures"),
      .lag = entry.duration("lag"),
      .max_span = entry.duration("max_span")};
  if (rollup.measures.empty()) {
    throw entry.key().error(fmt::format("rollup {} has no measures", entry.key().text),
                            "Add one, such as `measures: {rows: count(*)}`.");
  }
  return {.spec = std::move(rollup), .definition = entry.canonical()};
}

}  // namespace tidemark
