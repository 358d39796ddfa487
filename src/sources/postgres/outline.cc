#include "sources/postgres/outline.h"

namespace tidemark::postgres {
namespace {

// Without partitions and heirs, whose rows their parents show, and what belongs to extensions.
constexpr const char* kTables = R"(
  SELECT CASE WHEN NOT pg_table_is_visible(c.oid) THEN nspname END, relname
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p') AND nspname !~ '^(pg_|information_schema$)'
    AND c.oid NOT IN (SELECT inhrelid FROM pg_inherits)
    AND c.oid NOT IN (SELECT objid FROM pg_depend
                      WHERE classid = 'pg_class'::regclass AND deptype = 'e')
  ORDER BY 1 NULLS FIRST, 2)";

// The table and its partitions, and those of them that store rows. The queries below continue it.
constexpr const char* kFamily = R"(
  WITH RECURSIVE family(member) AS (
    SELECT $1::regclass::oid
    UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = member),
  stores AS (
    SELECT member, reltuples FROM family JOIN pg_class ON oid = member
    WHERE relkind IN ('r', 'm')))";

constexpr const char* kRows = R"(
  SELECT (SELECT sum(greatest(reltuples, 0)::bigint) FROM stores)
  FROM pg_class WHERE oid = $1::regclass AND relkind IN ('r', 'p', 'm'))";

// An index counts if every partition has it.
constexpr const char* kIndexes = R"(,
  indexes AS (
    SELECT member, indisunique,
           ARRAY(SELECT coalesce(attname::text, '')
                 FROM unnest(indkey::int2[]) WITH ORDINALITY AS k(number, place)
                 LEFT JOIN pg_attribute ON attrelid = member AND attnum = number
                 WHERE place <= indnkeyatts ORDER BY place) AS names
    FROM stores JOIN pg_index ON indrelid = member
    JOIN pg_class i ON i.oid = indexrelid JOIN pg_am a ON a.oid = i.relam
    WHERE indisvalid AND indpred IS NULL AND amname IN ('btree', 'brin'))
  SELECT names::text, bool_or(indisunique)::int, name
  FROM indexes, unnest(names) WITH ORDINALITY AS k(name, place) GROUP BY names, place, name
  HAVING count(DISTINCT member) = (SELECT count(*) FROM stores) ORDER BY 1, place)";

// A foreign key counts if any partition has it.
constexpr const char* kForeignKeys = R"(
  SELECT k.oid, here.attname, nspname, relname, there.attname
  FROM family JOIN pg_constraint k ON conrelid = member AND contype = 'f' AND conparentid = 0
  JOIN pg_class c ON c.oid = confrelid JOIN pg_namespace n ON n.oid = relnamespace
  CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY AS pair(own, other, place)
  JOIN pg_attribute here ON here.attrelid = conrelid AND here.attnum = own
  JOIN pg_attribute there ON there.attrelid = confrelid AND there.attnum = other
  ORDER BY k.oid, place)";

}  // namespace

std::vector<Names> tables(Connection& connection) {
  std::vector<Names> paths = connection.query(kTables);
  for (Names& path : paths) std::erase(path, "");
  return paths;
}

std::optional<Outline> outline(Connection& connection, const Relation& relation) {
  const auto of_family = [&](const char* query) {
    return connection.query(std::string(kFamily) + query, {relation.sql});
  };
  const auto rows = of_family(kRows);
  if (rows.empty()) return std::nullopt;
  return Outline{.rows = parse_number(rows[0][0]),
                 .indexes = indexes_from(of_family(kIndexes)),
                 .foreign_keys = foreign_keys_from(of_family(kForeignKeys))};
}

}  // namespace tidemark::postgres
