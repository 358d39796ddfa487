#include "proposal/choice/interpretation.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "proposal/choice/guessed_links.h"
#include "proposal/phrase.h"
#include "proposal/vocabulary.h"

namespace tidemark::proposal {
namespace {

void name_tables(Schema& schema) {
  std::map<std::string, int> uses;
  for (const Table& table : schema) ++uses[Phrase(table.path.back()).snake()];
  Namer namer;
  for (Table& table : schema) {
    std::string name = Phrase(table.path.back()).snake();
    if (uses[name] > 1) name = Phrase(join(table.path)).snake();
    table.noun = noun_of(table.path.back());
    table.feed = namer.claim(name.empty() ? table.noun : name);
  }
}

/// Whether the project file, or the warehouse, would take it for something else.
bool is_awkward(const std::string& name) {
  static const Names reserved{"*",    "<<",   "latest",  "previous_run", "_at",       "_run",
                              "_seq", "_row", "_change", "_until",       "_captured", "_absent"};
  return contains(reserved, name) || name != trim(name) || name.contains(',') ||
         name.starts_with('"') || name.starts_with("__") ||
         std::ranges::count(name, '(') != std::ranges::count(name, ')');
}

void rename(Schema& schema, Table& table, TableColumn& column, const std::string& name) {
  column.source_name = std::exchange(column.name, name);
  std::ranges::replace(table.key, column.source_name, name);
  for (Link& link : table.links) std::ranges::replace(link.columns, column.source_name, name);
  for (Table& other : schema) {
    for (Link& link : other.links) {
      if (&schema[link.target] == &table)
        std::ranges::replace(link.target_columns, column.source_name, name);
    }
  }
}

void rename_awkward_columns(Schema& schema, Table& table) {
  Namer namer;
  std::vector<TableColumn*> awkward;
  for (TableColumn& column : table.columns) {
    if (is_awkward(column.name) || namer.is_taken(column.name)) {
      awkward.push_back(&column);
    } else {
      namer.claim(column.name);
    }
  }
  for (TableColumn* column : awkward) {
    const std::string plain = Phrase(column->name).snake();
    const bool will_do = !plain.empty() && !is_awkward(plain);
    rename(schema, table, *column, namer.claim(will_do ? plain : "column_" + plain));
  }
}

void find_obstacle(Table& table) {
  const auto is_secret = [&](const std::string& name) {
    return table.column(name)->meaning == Meaning::Secret;
  };
  if (!table.obstacle.empty()) return;
  if (names_plumbing(table.noun)) {
    table.obstacle = "it is a program's own bookkeeping";
  } else if (std::ranges::any_of(table.key, is_secret)) {
    table.obstacle = "its key looks like a password or a token";
  } else if (table.meaning({Meaning::Secret, Meaning::Bulk}).size() == table.columns.size()) {
    table.obstacle = "it has no column that a star could use";
  }
}

void drop_useless_links(const Schema& schema, Table& table) {
  std::erase_if(table.links, [&](const Link& link) {
    const Table& target = schema[link.target];
    const auto is_in = [](const Names& secrets) {
      return [secrets](const std::string& name) { return contains(secrets, name); };
    };
    return target.key.empty() || !target.obstacle.empty() ||
           std::ranges::any_of(link.columns, is_in(table.meaning({Meaning::Secret}))) ||
           std::ranges::any_of(link.target_columns, is_in(target.meaning({Meaning::Secret})));
  });
  // In the order of the columns, which catalogues do not keep.
  std::ranges::stable_sort(table.links, {},
                           [&](const Link& link) { return table.column(link.columns.back()); });
}

void mark_identifiers(Table& table, const Names& names) {
  for (TableColumn& column : table.columns) {
    if (contains(names, column.name) && !column.type.is_time())
      column.meaning = Meaning::Identifier;
  }
}

}  // namespace

Schema interpret(Schema schema) {
  name_tables(schema);
  for (Table& table : schema) {
    rename_awkward_columns(schema, table);
    for (TableColumn& column : table.columns) {
      column.meaning = meaning_of(column, table.noun);
      if (column.meaning == Meaning::Bulk && contains(table.key, column.name))
        column.meaning = Meaning::Identifier;
    }
    find_obstacle(table);
  }
  guess_links(schema);
  for (Table& table : schema) drop_useless_links(schema, table);
  for (Table& table : schema) {
    if (table.obstacle.empty()) mark_identifiers(table, table.key);
    for (const Link& link : table.links) {
      mark_identifiers(table, link.columns);
      Table& target = schema[link.target];
      if (target.column(link.target_columns.front())->meaning == Meaning::Bulk)
        mark_identifiers(target, link.target_columns);
    }
  }
  return schema;
}

}  // namespace tidemark::proposal
