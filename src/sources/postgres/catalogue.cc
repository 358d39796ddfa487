#include "sources/postgres/catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sources/recorder.h"
#include "sql/sql.h"

namespace tidemark::postgres {
namespace {

// For each type: whether it is an array, and the built-in type under its element's domains.
constexpr const char* kBaseTypes = R"(
  WITH RECURSIVE chain(asked, is_array, type, modifier) AS (
    SELECT oid, typinput = 'array_in'::regproc,
           CASE WHEN typinput = 'array_in'::regproc THEN typelem ELSE oid END, -1
    FROM pg_type WHERE oid = ANY ($1::oid[])
    UNION ALL
    SELECT asked, is_array, typbasetype, greatest(modifier, typtypmod)
    FROM chain JOIN pg_type t ON t.oid = chain.type WHERE typtype = 'd')
  SELECT asked, is_array, CASE WHEN typnamespace = 'pg_catalog'::regnamespace THEN typname END,
         modifier
  FROM chain JOIN pg_type t ON t.oid = chain.type WHERE typtype <> 'd')";

// $1 is a table's name; $2 its schema, or empty for any on the search path. Exact spelling wins.
constexpr const char* kTables = R"(
  SELECT c.oid, nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND lower(relname) = lower($1)
    AND CASE $2 WHEN '' THEN pg_table_is_visible(c.oid) ELSE lower(nspname) = lower($2) END
  ORDER BY relname = $1 DESC, nspname = $2 DESC)";

constexpr const char* kAllTables = R"(
  SELECT CASE WHEN pg_table_is_visible(c.oid) AND $1 = '' THEN '' ELSE nspname || '.' END || relname
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition
    AND nspname NOT IN ('pg_catalog', 'information_schema'))";

// A key does not hold across the children of plain inheritance.
constexpr const char* kPrimaryKey = R"(
  SELECT attname, relkind = 'p' OR NOT relhassubclass
  FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
  JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
  WHERE conrelid = $1::oid AND contype = 'p' ORDER BY array_position(conkey, attnum))";

constexpr const char* kCachedColumns = R"(
  SELECT attname FROM pg_attribute a JOIN pg_sequence ON seqcache > 1 AND seqrelid IN (
    SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass
      AND refobjid = attrelid AND refobjsubid = attnum
    UNION ALL
    SELECT refobjid FROM pg_attrdef d JOIN pg_depend ON classid = 'pg_attrdef'::regclass
      AND objid = d.oid WHERE adrelid = attrelid AND adnum = attnum)
  WHERE attrelid = $1::oid)";

// All that can change what rows show while their xmin stays: the files of the table and of its
// partitions, the columns and how they are generated, enum labels, and the fields of composite
// types. Views and foreign tables have no xmin of their own, and rights on single columns do not
// reach it. Beside that stands the number of the table's own pages.
constexpr const char* kLayout = R"(
  WITH RECURSIVE family(member) AS (
    SELECT $1::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = member)
  SELECT md5(concat(
    string_agg(concat(c.oid, ':', relfilenode), ',' ORDER BY c.oid),
    (SELECT string_agg(concat_ws(':', attnum, attname, atttypid, atttypmod,
                                 (SELECT adbin FROM pg_attrdef WHERE adrelid = attrelid
                                    AND adnum = attnum AND attgenerated <> '')),
                       ',' ORDER BY attrelid, attnum)
     FROM pg_attribute WHERE attnum > 0
       AND (attrelid = $1::oid OR attrelid IN (SELECT oid FROM pg_class WHERE relkind = 'c'))),
    (SELECT string_agg(concat(oid, ':', enumlabel), ',' ORDER BY oid) FROM pg_enum))),
    pg_relation_size($1::oid) / current_setting('block_size')::int
  FROM family JOIN pg_class c ON c.oid = member
  HAVING bool_and(relkind IN ('r', 'p')) AND has_table_privilege($1::oid, 'SELECT'))";

Type numeric_type(int modifier) {
  if (modifier < 4) return Type::decimal(Type::kMaxPrecision, 0);
  const int precision = (modifier - 4) >> 16;
  const int scale = (((modifier - 4) & 0x7ff) ^ 1024) - 1024;  // Eleven bits, with a sign.
  return Type::decimal(std::min(precision - std::min(scale, 0), Type::kMaxPrecision),
                       std::max(scale, 0));
}

SourceColumn to_column(const Field& field, const Names& base) {
  static const std::map<std::string_view, Kind> kinds{
      {"bool", Kind::Boolean},        {"int2", Kind::SmallInt},
      {"int4", Kind::Integer},        {"int8", Kind::BigInt},
      {"oid", Kind::BigInt},          {"float4", Kind::Real},
      {"float8", Kind::Double},       {"text", Kind::Text},
      {"varchar", Kind::Text},        {"bytea", Kind::Blob},
      {"date", Kind::Date},           {"time", Kind::Time},
      {"timestamp", Kind::Timestamp}, {"timestamptz", Kind::TimestampTz},
      {"interval", Kind::Interval},   {"uuid", Kind::Uuid},
      {"json", Kind::Json},           {"jsonb", Kind::Json}};
  const std::string& type_name = base[2];
  SourceColumn column{.name = field.name};
  if (const auto kind = kinds.find(type_name); kind != kinds.end()) {
    column.type.kind = kind->second;
  } else if (type_name == "numeric" || type_name == "money") {
    column.type = numeric_type(std::max(field.modifier, std::stoi(base[3])));
  }
  column.foreign = column.type.kind == Kind::Text && !kinds.contains(type_name);
  column.type.list = base[1] == "t";
  return column;
}

std::vector<SourceColumn> describe_columns(Connection& connection, const std::string& from) {
  const std::vector<Field> fields = connection.fields("SELECT * FROM " + from);
  Names types;
  for (const Field& field : fields) types.push_back(std::to_string(field.type));
  std::map<std::string, Names> bases;
  for (const Names& row : connection.query(kBaseTypes, {"{" + join(types) + "}"})) {
    bases[row[0]] = row;
  }
  std::vector<SourceColumn> columns;
  columns.reserve(fields.size());
  for (const Field& field : fields) {
    columns.push_back(to_column(field, bases.at(std::to_string(field.type))));
  }
  return columns;
}

/// The last has no end, since the table may have grown.
Names stretches_of(std::int64_t pages) {
  constexpr std::int64_t kStretch = 4096;
  if (pages <= 2 * kStretch) return {};
  Names stretches;
  for (std::int64_t first = 0; first < pages; first += kStretch) {
    stretches.push_back(fmt::format("ctid >= '({},0)'", first));
    if (first + kStretch < pages)
      stretches.back() += fmt::format(" AND ctid < '({},0)'", first + kStretch);
  }
  return stretches;
}

/// The table's oid, schema and name.
Names find_table(Connection& connection, const FeedSpec& feed) {
  const std::string schema = feed.table.size() > 1 ? feed.table.front() : "";
  const auto found = connection.query(kTables, {feed.table.back(), schema});
  if (found.size() == 1 || (!found.empty() && found[0][2] == feed.table.back())) return found[0];
  Names known;
  for (const Names& row : connection.query(kAllTables, {schema})) known.push_back(row[0]);
  throw missing_table(feed, known);
}

}  // namespace

Relation describe(Connection& connection, const FeedSpec& feed) {
  if (feed.table.empty()) {
    const std::string from = sql::enclosed(feed.query) + " AS query";
    return {.sql = from, .columns = describe_columns(connection, from)};
  }
  const Names table = find_table(connection, feed);
  Relation relation{.sql = sql::quote(table[1]) + "." + sql::quote(table[2]),
                    .path = {table[1], table[2]}};
  relation.columns = describe_columns(connection, relation.sql);
  for (const Names& row : connection.query(kPrimaryKey, {table[0]})) {
    relation.primary_key.push_back(row[0]);
    relation.strict_key = row[1] == "t";
  }
  for (const Names& row : connection.query(kLayout, {table[0]})) {
    relation.layout = row[0];
    // Older servers would scan the whole table for each.
    if (connection.major_version() >= 14) relation.stretches = stretches_of(std::stoll(row[1]));
  }
  if (feed.watermark) {
    for (const Names& row : connection.query(kCachedColumns, {table[0]})) {
      for (SourceColumn& column : relation.columns) column.cached |= column.name == row[0];
    }
  }
  return relation;
}

void require_plain_table(Connection& connection, const Relation& relation) {
  constexpr const char* kIsPlain = R"(
    SELECT 1 FROM pg_class c WHERE oid = $1::regclass AND (relkind = 'p' OR relkind = 'r'
      AND NOT EXISTS (SELECT 1 FROM pg_inherits WHERE inhparent = c.oid)))";
  if (connection.query(kIsPlain, {relation.sql}).empty()) throw no_plain_table(relation);
}

}  // namespace tidemark::postgres
