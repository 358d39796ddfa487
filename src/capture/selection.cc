#include "capture/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "project/graph.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

bool names(const Words& words, const std::string& column) {
  return std::ranges::any_of(words, [&](const Word& word) { return same_name(word.text, column); });
}

/// The columns that the feed itself cannot do without.
Words essential_columns(const FeedSpec& spec) {
  Words words = spec.rules.key;
  if (spec.rules.changed_at) words.push_back(*spec.rules.changed_at);
  if (spec.watermark) words.push_back(spec.watermark->column);
  return words;
}

}  // namespace

Selection::Selection(const Project& project, const Step& step, const Source& source,
                     Relation relation, const State* past)
    : step_(step),
      spec_(std::get<FeedSpec>(step.spec)),
      sql_(source.sql()),
      relation_(std::move(relation)),
      read_(relation_.columns) {
  const std::string& zone = project.sources.at(spec_.source.text).zone.name();
  for (const SourceColumn& column : read_) {
    columns_.push_back({.name = column.name, .type = column.type, .zone = zone});
  }
  const Columns at_source = columns_;
  for (const auto& [name, source_name] : spec_.rename) {
    const Column renamed = source_name.column(at_source, "the source of " + step.name.text);
    columns_[std::ranges::find(at_source, renamed) - at_source.begin()].name = name.text;
  }
  if (past != nullptr) require_used_columns(project, *past);
  choose_columns(past);

  std::vector<std::size_t> primary;
  for (const std::string& name : relation_.primary_key) {
    primary.push_back(std::ranges::find(read_, name, &SourceColumn::name) - read_.begin());
  }
  for (const Word& name : spec_.rules.key) key_.push_back(index_of(name));
  if (key_.empty()) key_ = primary;
  require_distinct(key(), step.name);
  key_is_primary_ = !primary.empty() && std::ranges::is_permutation(key_, primary);
}

void Selection::require_used_columns(const Project& project, const State& past) const {
  for (const Column& held : past.visible_columns()) {
    const std::string& name = held.name;
    if (contains(names_of(columns_), name) || names(spec_.exclude, name)) continue;
    if (names(essential_columns(spec_), name) || names(spec_.columns, name) ||
        needs_column(project, step_.name.text, name)) {
      const Names arrived = without(names_of(columns_), names_of(past.columns));
      throw Error(
          Fault::Source,
          fmt::format("the source no longer has the column '{}', which the project uses", name),
          fmt::format("If it was renamed, add `rename: {{{}: {}}}` to the feed. If it is gone, "
                      "stop using it, or add it to `exclude`.",
                      name, arrived.size() == 1 ? arrived.front() : "NEW_NAME"));
    }
  }
}

void Selection::choose_columns(const State* past) {
  std::set<std::size_t> essential;
  for (const Word& name : essential_columns(spec_)) essential.insert(index_of(name));
  for (std::size_t i = 0; i < read_.size() && spec_.rules.key.empty(); ++i) {
    if (std::ranges::contains(relation_.primary_key, read_[i].name)) essential.insert(i);
  }
  std::vector<bool> wanted(read_.size(), spec_.columns.empty() || names(spec_.columns, "*"));
  for (const Word& name : spec_.columns) {
    if (name.text != "*") wanted[index_of(name)] = true;
  }
  // A misspelt exclusion would let a secret through, so only a column that has gone may be unknown.
  const Names once_held =
      past == nullptr ? Names{} : names_of(past->columns + past->journal.retired);
  for (const Word& name : spec_.exclude) {
    if (contains(once_held, name.text) && !contains(names_of(columns_), name.text)) continue;
    const std::size_t index = index_of(name);
    if (essential.contains(index)) {
      throw name.error(fmt::format("{} needs '{}' as its key, watermark or changed_at",
                                   step_.name.text, name.text),
                       "Take it out of `exclude`.");
    }
    wanted[index] = false;
  }
  for (std::size_t i = read_.size(); i-- > 0;) {
    if (wanted[i] || essential.contains(i)) continue;
    read_.erase(read_.begin() + static_cast<std::ptrdiff_t>(i));
    columns_.erase(columns_.begin() + static_cast<std::ptrdiff_t>(i));
  }
  if (columns_.empty())
    throw step_.name.error(step_.name.text + " has no columns", "Give it at least one.");
}

std::size_t Selection::index_of(const Word& name) const {
  Names at_source;
  for (const SourceColumn& column : read_) at_source.push_back(column.name);
  if (const auto index = find_name(names_of(columns_), name.text)) return *index;
  if (const auto index = find_name(at_source, name.text)) return *index;
  throw name.error(fmt::format("the source of {} has no column '{}'", step_.name.text, name.text),
                   suggest(name.text, names_of(columns_)));
}

const Column& Selection::widen(const Misfit& misfit) {
  Column& column = *std::ranges::find(columns_, misfit.name, &Column::name);
  const Type wide = wider(column.type, misfit.needed);
  column.type = wide == column.type ? Type{} : wide;
  return column;
}

Names Selection::key() const {
  Names key;
  for (const std::size_t index : key_) key.push_back(columns_[index].name);
  return key;
}

std::string Selection::from_where(const std::string& condition) const {
  return fmt::format("FROM {} WHERE {}{}", relation_.sql,
                     spec_.where.empty() ? "" : sql::enclosed(spec_.where) + " AND ", condition);
}

std::string Selection::rows(const std::string& condition) const {
  Names values;
  for (std::size_t i = 0; i < read_.size(); ++i) {
    values.push_back(sql_.value(read_[i], columns_[i]) + " AS " + sql_.name(columns_[i].name));
  }
  return fmt::format("(SELECT {} {})", join(values), from_where(condition));
}

}  // namespace tidemark
