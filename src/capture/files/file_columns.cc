#include "capture/files/file_columns.h"

#include <fmt/format.h>

#include <algorithm>

#include "project/graph.h"

namespace tidemark {
namespace {

bool names(const Words& words, const std::string& column) {
  return std::ranges::any_of(words,
                             [&](const Word& word) { return same_field(word.text, column); });
}

bool is_essential(const FileFeedSpec& spec, const std::string& column) {
  return names(spec.rules.key, column) ||
         (spec.rules.changed_at && same_field(spec.rules.changed_at->text, column));
}

bool is_taken(const FileFeedSpec& spec, const std::string& column) {
  const bool listed =
      spec.columns.empty() || names(spec.columns, "*") || names(spec.columns, column);
  return is_essential(spec, column) || (listed && !names(spec.exclude, column));
}

/// The feed's name for a field: the one that it has already, if it is only spelled differently.
std::string column_for(const FileFeedSpec& spec, const Columns& held, const Columns& fields,
                       const std::string& field) {
  for (const auto& [name, source] : spec.rename) {
    if (same_field(source.text, field)) return name.text;
  }
  for (const std::string& name : FileColumns::expected(spec, held)) {
    if (same_field(name, field) && find_column(fields, name) == nullptr) return name;
  }
  const Column* known = find_column(held, field);
  return known == nullptr ? field : known->name;
}

}  // namespace

Names FileColumns::expected(const FileFeedSpec& spec, const Columns& held) {
  Names names = names_of(held);
  for (const Word& name : spec.rules.key) {
    if (!contains(names, name.text)) names.push_back(name.text);
  }
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::any_of(spec.rename,
                               [&](const Pair& pair) { return same_field(pair.name.text, name); });
  });
  return names;
}

FileColumns::FileColumns(const Project& project, const Step& feed, const Columns& held,
                         const FileInput& input, const Columns& fields, const Names& declared_key) {
  const auto& spec = std::get<FileFeedSpec>(feed.spec);
  Columns offered;
  for (const Column& field : fields) {
    offered.push_back({.name = column_for(spec, held, fields, field.name),
                       .type = field.type,
                       .zone = input.zone.name()});
  }
  require_distinct(names_of(offered), feed.name);
  // A misspelt exclusion would let a secret through.
  for (const Word& name : held.empty() && !spec.pushed ? spec.exclude : Words{})
    std::ignore = name.column(offered + fields, input.name);

  for (const Column& column : held + offered) {
    const Column* found = find_column(offered, column.name);
    const std::string& field = found == nullptr ? column.name : fields[found - offered.data()].name;
    if (column.name == kChangeField || !is_taken(spec, column.name) || names(spec.exclude, field) ||
        contains(names_of(columns), column.name)) {
      continue;
    }
    // A push cannot be mended once it is accepted, and a delete has only its key.
    if (found == nullptr && !spec.pushed &&
        (is_essential(spec, column.name) || needs_column(project, feed.name.text, column.name))) {
      throw input.error(
          0, fmt::format("it has no field '{}', which the project uses", column.name),
          fmt::format("If it was renamed, add `rename: {{{}: NEW_NAME}}` to the feed.",
                      column.name));
    }
    columns.push_back(found == nullptr ? column : *found);
    wanted.push_back({.name = field, .type = columns.back().type});
  }

  key = names_of(columns_named(spec.rules.key, columns, input.name));
  if (key.empty() && std::ranges::all_of(declared_key, [&](const auto& name) {
        return contains(names_of(columns), name);
      })) {
    key = names_of(pick(columns, declared_key));
  }
  for (const std::string& name : key)
    wanted_key.push_back(wanted[find_column(columns, name) - columns.data()].name);
  auto telling = find_name(names_of(offered), kChangeField);
  if (!telling) telling = find_name(names_of(fields), kChangeField);
  tells_changes = telling.has_value();
  if (!telling) return;
  if (key.empty())
    throw input.error(0, "it lists changes, but the feed has no key to apply them by",
                      "Add `key`.");
  wanted.push_back({.name = fields[*telling].name});
}

}  // namespace tidemark
