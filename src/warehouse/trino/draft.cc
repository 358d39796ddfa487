#include "warehouse/trino/draft.h"

#include <fmt/format.h>

#include <ranges>

#include "sql/sql.h"

namespace tidemark::trino {
namespace {

std::string together(const Names& queries) { return join(queries, " UNION ALL "); }

}  // namespace

void Draft::add(std::string rows) { edits_.push_back({.adds = true, .rows = std::move(rows)}); }

void Draft::remove(std::string rows, const Names& telling, const Names& certain) {
  edits_.push_back({.adds = false, .rows = std::move(rows)});
  telling_.append_range(tidemark::without(telling, telling_));
  std::erase_if(certain_, [&](const std::string& name) { return !contains(certain, name); });
}

void Draft::flatten(const std::function<std::string(const std::string&)>& store) {
  const Names removed = is_new() ? Names{} : removed_since(0);
  const Names kept = added();
  edits_.clear();
  if (!removed.empty()) edits_.push_back({.adds = false, .rows = store(together(removed))});
  if (!kept.empty()) add(store(together(kept)));
}

std::string Draft::select(const std::string& relation) const {
  return fmt::format("SELECT {} FROM {} t", sql::list(names_of(columns_)), relation);
}

Names Draft::removed_since(std::size_t edit) const {
  Names queries;
  for (const auto& [adds, rows] : edits_ | std::views::drop(edit)) {
    if (!adds) queries.push_back(select(rows));
  }
  return queries;
}

/// Queries for the rows that were added and stay.
Names Draft::added() const {
  Names queries;
  for (std::size_t i = 0; i < edits_.size(); ++i) {
    if (edits_[i].adds) queries.push_back(without(edits_[i].rows, removed_since(i)));
  }
  return queries;
}

/// A select list of all columns, which are NULL but for those that are `kept`.
std::string Draft::values(const Names& kept) const {
  Names items;
  for (const auto& [name, type, zone] : columns_) {
    const std::string null = fmt::format("CAST(NULL AS {}) AS ", dialect_->type_name(type));
    items.push_back((contains(kept, name) ? "" : null) + sql::quote(name));
  }
  return join(items);
}

/// Whether `t` and `s` are equal in the columns `telling`, among which are those that are
/// `certain`.
std::string Draft::same_row(const Names& telling, const Names& certain) const {
  return sql::equal(certain, "t", "s") + " AND " +
         dialect_->alike(pick(columns_, tidemark::without(telling, certain)), "t", "s");
}

std::string Draft::without(const std::string& rows, const Names& removed) const {
  if (removed.empty()) return select(rows);
  return fmt::format(
      "SELECT {} FROM {} t LEFT JOIN (SELECT *, TRUE AS __goes FROM ({})) s ON {} "
      "WHERE s.__goes IS NULL",
      sql::list(names_of(columns_), "t.{0}"), rows, together(removed),
      same_row(telling_, certain_));
}

std::string Draft::rows() const {
  Names queries = added();
  if (stored_) queries.push_back(without(*stored_, removed_since(0)));
  if (!queries.empty()) return "(" + together(queries) + ")";
  return fmt::format("(SELECT {} WHERE FALSE)", values({}));
}

std::string Draft::merge(const Names& removed, const Names& telling, const Names& certain) const {
  Names source{fmt::format("SELECT DISTINCT {}, TRUE AS __goes FROM ({})", values(telling),
                           together(removed))};
  for (const std::string& rows : added())
    source.push_back(fmt::format("SELECT *, FALSE FROM ({})", rows));
  return fmt::format(
      "MERGE INTO {} t USING ({}) s ON s.__goes AND {} WHEN MATCHED THEN DELETE "
      "WHEN NOT MATCHED AND NOT s.__goes THEN INSERT VALUES ({})",
      stored_.value_or(""), together(source), same_row(telling, certain),
      sql::list(names_of(columns_), "s.{0}"));
}

std::string Draft::statement() const {
  const Names removed = removed_since(0);
  if (!removed.empty()) return merge(removed, telling_, certain_);
  return fmt::format("INSERT INTO {} {}", stored_.value_or(""), together(added()));
}

/// Rows that are to be added go first, in case they are there already.
std::string Draft::repeatable_statement() const {
  return merge(removed_since(0) + added(), names_of(columns_), {});
}

}  // namespace tidemark::trino
