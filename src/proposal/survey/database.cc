#include "proposal/survey/database.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "proposal/vocabulary.h"
#include "rows/cells.h"

namespace tidemark::proposal {
namespace {

constexpr std::int64_t kMostScannedRows = 5'000'000;

class TableSurvey {
 public:
  TableSurvey(Source& source, const Relation& relation, const Outline& outline)
      : source_(source), relation_(relation), outline_(outline) {}

  void fill(Table& table) const {
    // This is what fails without the right to read every column.
    std::ignore = count(fmt::format("(SELECT * FROM {} WHERE 1 = 0) t", relation_.sql));
    table.rows = outline_.rows.value_or(0);
    if (table.rows <= kMostScannedRows) table.rows = count(relation_.sql);
    for (const SourceColumn& column : relation_.columns) {
      table.columns.push_back(
          {.name = column.name,
           .type = spells_times(column) ? Type{.kind = Kind::Timestamp} : column.type,
           .stamped = contains(outline_.stamped, column.name),
           .indexed = contains(outline_.indexed(relation_.primary_key), column.name)});
    }
    table.key = relation_.primary_key;
    table.key_is_declared = !table.key.empty();
    if (table.rows > kMostScannedRows) return;
    if (table.key.empty()) table.key = undeclared_key(table);
    constexpr std::size_t kWidestBridge = 4;
    if (table.key.size() != 2 || table.columns.size() > kWidestBridge) return;
    for (TableColumn& column : table.columns) {
      column.unique = contains(table.key, column.name) && identifies({column.name});
    }
  }

 private:
  [[nodiscard]] std::int64_t count(const std::string& from) const {
    const Stream rows =
        source_.read("SELECT count(*) FROM " + from, {{.type = {.kind = Kind::BigInt}}});
    return read_integers(*rows)[0][0].value_or(0);
  }

  [[nodiscard]] bool identifies(const Names& columns) const {
    Names quoted;
    for (const std::string& name : columns) quoted.push_back(source_.sql().name(name));
    return count(fmt::format(
               "(SELECT {0} FROM {1} GROUP BY {0} HAVING count(*) > 1 OR {2} IS NULL) t",
               join(quoted), relation_.sql, join(quoted, " IS NULL OR "))) == 0;
  }

  [[nodiscard]] Names undeclared_key(const Table& table) const {
    std::vector<Names> candidates;
    const std::string noun = noun_of(table.path.back());
    for (const TableColumn& column : table.columns) {
      if (names_own_key(column.name, noun) && !column.type.is(Kind::Json))
        candidates.push_back({column.name});
    }
    for (const Index& index : outline_.indexes) {
      const auto exists = [&](const std::string& name) { return table.column(name) != nullptr; };
      if (index.unique && std::ranges::all_of(index.columns, exists))
        candidates.push_back(index.columns);
    }
    const auto key =
        std::ranges::find_if(candidates, [&](const Names& names) { return identifies(names); });
    return key == candidates.end() ? Names{} : *key;
  }

  /// Judged by the first batch of its values.
  [[nodiscard]] bool spells_times(const SourceColumn& column) const {
    if (!column.text_may_be_time || !column.type.is(Kind::Text) || !names_time(column.name))
      return false;
    const Batch batch = source_
                            .read(fmt::format("SELECT {0} FROM {1} WHERE {0} IS NOT NULL",
                                              source_.sql().name(column.name), relation_.sql),
                                  {{.name = column.name}})
                            ->next();
    return !batch || std::ranges::all_of(to_rows(batch, Zone{}), [](const Row& row) {
      return parse_time(row[0].text).has_value();
    });
  }

  Source& source_;
  const Relation& relation_;
  const Outline& outline_;
};

/// As `table` spells them. None, unless it has them all.
Names spelled(const Table& table, const Names& names) {
  Names known;
  for (const TableColumn& column : table.columns) known.push_back(column.name);
  Names found;
  for (const std::string& name : names) {
    const auto index = find_name(known, name);
    if (!index) return {};
    found.push_back(known[*index]);
  }
  return found;
}

/// `places` has each table's schema and name.
void add_link(Schema& schema, const Names& places, Table& table, const ForeignKey& key) {
  const auto target = find_name(places, join(key.target, "."));
  if (!target) return;
  const Link link{.columns = spelled(table, key.columns),
                  .target = *target,
                  .target_columns = key.target_columns.front().empty()
                                        ? schema[*target].key
                                        : spelled(schema[*target], key.target_columns)};
  if (!link.columns.empty() && link.columns.size() == link.target_columns.size())
    table.links.push_back(link);
}

}  // namespace

Schema survey_database(Source& source, const Word& name, Progress& progress) {
  Schema schema;
  Names places;
  std::vector<Outline> outlines;
  for (const Names& path : source.tables()) {
    progress.step_began(join(path, "."));
    Table& table = schema.emplace_back(Table{.path = path});
    std::string& place = places.emplace_back();
    Outline& outline = outlines.emplace_back();
    try {
      const Relation relation = source.describe({.source = name, .table = path});
      place = join(relation.path, ".");
      outline = source.outline(relation).value_or(Outline{});
      TableSurvey(source, relation, outline).fill(table);
    } catch (const Error& error) {
      if (error.fault() == Fault::Interrupted || error.fault() == Fault::Outage) throw;
      table = {.path = path, .obstacle = split(error.what(), '\n').front()};
    }
  }
  for (const auto& [table, outline] : std::views::zip(schema, outlines)) {
    for (const ForeignKey& key : outline.foreign_keys) add_link(schema, places, table, key);
  }
  return schema;
}

}  // namespace tidemark::proposal
