#include "warehouse/postgres/replacer.h"

#include <fmt/format.h>

#include <algorithm>

#include "sql/sql.h"

namespace tidemark::postgres {
namespace {

constexpr const char* kShape = R"(
  SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
  WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum)";

constexpr const char* kOwnIndexes = R"(
  SELECT indexrelid::regclass FROM pg_index JOIN pg_class c ON c.oid = indexrelid
  WHERE indrelid = $1::regclass AND starts_with(relname, $2))";

constexpr const char* kViewsOver = R"(
  SELECT DISTINCT nspname, relname, obj_description(c.oid, 'pg_class')
  FROM pg_depend JOIN pg_rewrite r ON r.oid = objid AND classid = 'pg_rewrite'::regclass
  JOIN pg_class c ON c.oid = ev_class JOIN pg_namespace n ON n.oid = relnamespace
  WHERE refobjid = $1::regclass)";

constexpr const char* kGrants = R"(
  SELECT format('GRANT %s ON %s TO %s%s', privilege_type, $1::text,
                CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
  FROM pg_class, aclexplode(relacl) WHERE oid = $1::text::regclass)";

constexpr std::string_view kViewComment = "Kept by tidemark";
constexpr const char* kDraft = R"(pg_temp."tidemark:draft")";

bool keeps_all(const std::vector<Names>& held, const std::vector<Names>& wanted) {
  return std::ranges::all_of(
      held, [&](const Names& each) { return std::ranges::contains(wanted, each); });
}

}  // namespace

Replacer::Shape Replacer::shape_of(const std::string& table) {
  return session_.query(kShape, {table});
}

bool Replacer::replace_table(const Statement& create) {
  const TableName located = session_.locate(create.target);
  const std::string table = located.sql();
  Names definitions;
  for (std::size_t i = 0; i < create.columns.size(); ++i) {
    definitions.push_back(sql::quote(create.columns[i]) + " " + create.values[i]);
  }
  const Shape held = shape_of(table);
  const bool is_private = !create.target.schema.empty();
  if (held.empty() || (is_private && session_.query(kViewsOver, {table}).empty())) {
    session_.execute(
        fmt::format("DROP TABLE IF EXISTS {0}; CREATE TABLE {0} ({1})", table, join(definitions)));
    return true;
  }
  session_.execute(fmt::format("CREATE TABLE {} ({})", kDraft, join(definitions)));
  const Shape wanted = shape_of(kDraft);
  // TRUNCATE would show an empty table to a reader whose snapshot is older.
  session_.execute(fmt::format("DROP TABLE {}; DELETE FROM {}", kDraft, table));
  if (held.size() != wanted.size() || !keeps_all(held, wanted)) alter(located, held, wanted);
  return false;
}

void Replacer::alter(const TableName& table, const Shape& held, const Shape& wanted) {
  for (const Names& index : session_.query(kOwnIndexes, {table.sql(), std::string(kIndexPrefix)})) {
    session_.execute("DROP INDEX " + index[0]);
  }
  for (const Names& view : session_.query(kViewsOver, {table.sql()})) {
    if (view[2] == kViewComment && !keeps_all(held, wanted))
      drop_view(TableName{.schema = view[0], .name = view[1]}.sql());
  }
  const auto has_name = [](const Shape& shape, const Names& column) {
    return std::ranges::any_of(shape, [&](const Names& each) { return each[0] == column[0]; });
  };
  Names changes;
  for (const Names& column : held) {
    if (!has_name(wanted, column)) changes.push_back("DROP COLUMN " + sql::quote(column[0]));
  }
  for (const Names& column : wanted) {
    if (std::ranges::contains(held, column)) continue;
    changes.push_back(
        has_name(held, column)
            ? fmt::format("ALTER {} TYPE {} USING NULL", sql::quote(column[0]), column[1])
            : fmt::format("ADD {} {}", sql::quote(column[0]), column[1]));
  }
  session_.execute(fmt::format("ALTER TABLE {} {}", table.sql(), join(changes)));
}

void Replacer::drop_view(const std::string& view) {
  Names& grants = grants_[view] = {};
  for (const Names& grant : session_.query(kGrants, {view})) grants.push_back(grant[0]);
  session_.execute("DROP VIEW " + view);
}

void Replacer::replace_view(const Statement& create) {
  const std::string view = session_.locate(create.target).sql();
  std::string rows = create.rows;
  if (const Shape held = shape_of(view); !held.empty()) {
    // Replacing a view locks its readers out until the commit, so one that is right is left alone.
    session_.execute(fmt::format("CREATE VIEW {} AS {}", kDraft, rows));
    const Shape wanted = shape_of(kDraft);
    if (held != wanted && keeps_all(held, wanted)) {
      Names order;
      for (const Names& column : held) order.push_back(column[0]);
      for (const Names& column : wanted) order.append_range(without({column[0]}, order));
      rows = fmt::format("SELECT {} FROM ({}) r", sql::list(order), rows);
      session_.execute(fmt::format("DROP VIEW {0}; CREATE VIEW {0} AS {1}", kDraft, rows));
    }
    const Names is_right = session_.query(
        "SELECT pg_get_viewdef($1::regclass) = pg_get_viewdef($2::regclass)", {view, kDraft})[0];
    session_.execute(fmt::format("DROP VIEW {}", kDraft));
    if (is_right[0] == "t") return;
    if (!keeps_all(held, wanted)) drop_view(view);
  }
  session_.execute(fmt::format("CREATE OR REPLACE VIEW {0} AS {1}; COMMENT ON VIEW {0} IS '{2}'",
                               view, rows, kViewComment));
  for (const std::string& grant : std::exchange(grants_[view], {})) session_.execute(grant);
}

}  // namespace tidemark::postgres
