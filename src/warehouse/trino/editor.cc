#include "warehouse/trino/editor.h"

#include <fmt/format.h>

#include "sql/sql.h"
#include "warehouse/trino/values.h"

namespace tidemark::trino {
namespace {

using Verb = Statement::Verb;

/// The columns of `alias` that `condition` cannot be true without, since it has `alias.column =`.
Names compared_columns(const std::string& condition, const sql::Token& alias) {
  const sql::Tokens tokens(condition);
  if (tokens.find("OR") < tokens.size() || tokens.find("CASE") < tokens.size()) return {};
  if (const std::size_t split = tokens.find("AND"); split < tokens.size()) {
    return compared_columns(tokens.spelled(0, split), alias) +
           compared_columns(tokens.spelled(split + 1), alias);
  }
  if (tokens[0].is("(") && tokens.find(")", 1) == tokens.size() - 1)
    return compared_columns(tokens.spelled(1, tokens.size() - 1), alias);
  const bool compares = tokens[0].text == alias.text && tokens[1].is(".") && tokens[3].is("=");
  return compares && !tokens.has("IS") ? Names{tokens[2].name()} : Names{};
}

/// Those of the `columns` of `alias` on which `condition` may depend.
Names consulted_columns(const std::string& condition, const sql::Token& alias,
                        const Columns& columns) {
  const sql::Tokens tokens(condition);
  Names named;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at - 1].is(".") || same_name(tokens[at - 2].name(), alias.name()))
      named.push_back(tokens[at].name());
  }
  return without(names_of(columns), without(names_of(columns), named));
}

}  // namespace

std::int64_t Editor::execute(const Statement& statement, bool counts) {
  if (statement.verb == Verb::CreateView) {
    overlay.changes.insert_or_assign(catalog_.locate(statement.target),
                                     Overlay::View{statement.rows});
  } else if (statement.verb == Verb::CreateTable) {
    if (!statement.rows.empty()) return create_temporary(statement);
    create_table(statement);
  } else if (statement.verb == Verb::DropTable || statement.verb == Verb::DropView) {
    drop(statement.target);
  } else if (keeps_rows_) {
    const std::int64_t count =
        statement.verb == Verb::Insert ? insert(statement) : change(statement, counts);
    tidy_up(statement.target);
    return count;
  }
  return 0;
}

Draft& Editor::draft_of(const TableName& table) {
  if (const auto found = overlay.temporary.find(table.name);
      found != overlay.temporary.end() && table.schema.empty()) {
    if (const auto* relation = std::get_if<std::string>(&found->second))
      found->second = Draft(dialect_, client_.describe("SELECT * FROM " + *relation), *relation);
    return std::get<Draft>(found->second);
  }
  const TableName located = catalog_.locate(table);
  if (!overlay.changes.contains(located)) {
    overlay.changes.emplace(
        located, Draft(dialect_, catalog_.columns_of(located), catalog_.qualified(located)));
  }
  return std::get<Draft>(overlay.changes.at(located));
}

/// Forgets a draft that changes nothing, and keeps the others simple enough to plan.
void Editor::tidy_up(const TableName& table) {
  constexpr std::size_t kMostEdits = 6;
  Draft& draft = draft_of(table);
  if (draft.depth() > kMostEdits)
    draft.flatten([&](const std::string& select) { return scratch_.store(select).relation; });
  if (draft.depth() == 0 && !draft.is_new()) overlay.changes.erase(catalog_.locate(table));
}

/// For a query that can be left to run whenever its rows are needed. All of its values are computed
/// once, so that an error comes now and not when the commit is under way.
Stored Editor::counted(const std::string& select, const Draft& of_table) {
  const Rows counts =
      client_.rows(fmt::format("SELECT count(*), {} FROM ({})",
                               sql::list(names_of(of_table.columns()), "count({0})"), select));
  return {.relation = "(" + select + ")", .rows = counts.at(0).at(0).integer()};
}

void Editor::create_table(const Statement& create) {
  Columns columns;
  for (const std::string& name : create.columns)
    columns.push_back({.name = name, .type = type_named(create.values[columns.size()])});
  Draft empty(dialect_, std::move(columns), std::nullopt);
  if (create.temporary) {
    overlay.temporary.insert_or_assign(create.target.name, std::move(empty));
    return;
  }
  const TableName table = catalog_.locate(create.target);
  const auto change = overlay.changes.find(table);
  const bool exists = change == overlay.changes.end()
                          ? catalog_.entries().contains(table)
                          : !std::holds_alternative<Overlay::Dropped>(change->second);
  if (!exists || !create.if_missing) overlay.changes.insert_or_assign(table, std::move(empty));
}

std::int64_t Editor::create_temporary(const Statement& create) {
  const std::string select = translated(create.rows).sql;
  const Stored stored =
      keeps_rows_
          ? scratch_.store(select)
          : Stored{.relation = Draft(dialect_, client_.describe(select), std::nullopt).rows()};
  overlay.temporary.insert_or_assign(create.target.name, stored.relation);
  return stored.rows;
}

void Editor::drop(const TableName& table) {
  if (table.schema.empty() && overlay.temporary.erase(table.name) > 0) return;
  const TableName located = catalog_.locate(table);
  overlay.changes.erase(located);
  if (catalog_.entries().contains(located)) overlay.changes.emplace(located, Overlay::Dropped{});
}

/// `query`, which gives `columns` (or else all), with all columns and types of the table.
std::string Editor::fitted(const Draft& draft, Names columns, const std::string& query) const {
  if (columns.empty()) columns = names_of(draft.columns());
  Names values;
  for (const auto& [name, type, zone] : draft.columns()) {
    values.push_back(fmt::format("CAST({} AS {}) AS {}",
                                 contains(columns, name) ? sql::quote(name) : "NULL",
                                 dialect_.type_name(type), sql::quote(name)));
  }
  return fmt::format("SELECT {} FROM ({}) AS given ({})", join(values), query, sql::list(columns));
}

std::int64_t Editor::insert(const Statement& insert) {
  const auto [query, is_stable] = translated(insert.rows);
  Draft& draft = draft_of(insert.target);
  const std::string select = fitted(draft, insert.columns, query);
  Stored added;
  if (is_stable && sql::Tokens(query)[0].is("VALUES")) {
    added = {.relation = "(" + select + ")", .rows = std::ssize(sql::items_of(query))};
  } else {
    added = is_stable ? counted(select, draft) : scratch_.store(select);
  }
  if (added.rows > 0) draft.add(added.relation);
  return added.rows;
}

std::int64_t Editor::ingest(const Statement& insert, const std::string& values, RowStream& rows) {
  const Stored staged = keeps_rows_ ? scratch_.stage(rows) : Stored{};
  if (staged.rows == 0) return 0;
  Draft& draft = draft_of(insert.target);
  const std::string query =
      fmt::format("SELECT {} FROM {}", respelled(values, catalog_), staged.relation);
  const std::string select = fitted(draft, insert.columns, query);
  draft.add(values == "*" ? "(" + select + ")" : counted(select, draft).relation);
  tidy_up(insert.target);
  return staged.rows;
}

/// An UPDATE removes rows as a DELETE does, and adds what they become.
std::int64_t Editor::change(const Statement& statement, bool counts) {
  const Columns columns = draft_of(statement.target).columns();
  if (const Draft& draft = draft_of(statement.target); draft.is_new() && draft.depth() == 0)
    return 0;
  Names items{statement.alias + ".*"};
  Names updated;
  for (const auto& [name, type, zone] : columns) {
    std::string value = sql::quote(name);
    if (const auto set = find_name(statement.columns, name)) {
      value = fmt::format("__new{}", *set);
      items.push_back(fmt::format("CAST({} AS {}) AS {}", statement.values[*set],
                                  dialect_.type_name(type), value));
    }
    updated.push_back(value + " AS " + sql::quote(name));
  }
  const std::string select =
      translated(fmt::format("SELECT {} FROM {} {}{}{} WHERE {}", join(items),
                             statement.target.sql(), statement.alias,
                             statement.rows.empty() ? "" : ", ", statement.rows,
                             statement.condition))
          .sql;
  // A first DELETE by the table's own values finds the same rows until the commit.
  Draft& draft = draft_of(statement.target);
  const bool can_wait = statement.verb == Verb::Delete && draft.depth() == 0 &&
                        statement.rows.empty() && !sql::Tokens(statement.condition).has("SELECT");
  Stored hit{.relation = "(" + select + ")", .rows = 1};
  if (counts || !can_wait) hit = can_wait ? counted(select, draft) : scratch_.store(select);
  if (hit.rows == 0) return 0;
  const sql::Token alias = sql::Tokens(statement.alias)[0];
  draft.remove(hit.relation, consulted_columns(statement.condition, alias, columns),
               compared_columns(statement.condition, alias));
  if (statement.verb == Verb::Update)
    draft.add(fmt::format("(SELECT {} FROM {})", join(updated), hit.relation));
  return hit.rows;
}

}  // namespace tidemark::trino
