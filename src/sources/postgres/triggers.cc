#include "sources/postgres/triggers.h"

#include <fmt/format.h>

#include "sources/postgres/catalogue.h"
#include "sources/postgres/spelling.h"
#include "sql/sql.h"

namespace tidemark::postgres {
namespace {

using namespace fmt::literals;

constexpr const char* kTable = R"(CREATE TABLE {} (
  seq bigserial PRIMARY KEY, op text NOT NULL, txn text, made_at bigint,
  names text, old_row text, new_row text))";

// It names no column, so that no change of the table can break it, and runs as its owner, so that
// writers need no rights. The settings are those of a Connection.
constexpr const char* kFunction = R"(CREATE FUNCTION {table}() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET DateStyle = 'ISO, YMD' SET IntervalStyle = postgres SET TimeZone = {zone}
SET extra_float_digits = 3 SET bytea_output = hex AS $$
BEGIN
  INSERT INTO {table} (op, txn, made_at, names, old_row, new_row)
  VALUES (CASE TG_OP WHEN 'TRUNCATE' THEN 'T' ELSE 'C' END, pg_current_xact_id(),
          date_part('epoch', clock_timestamp()) * 1e6,
          ARRAY(SELECT CASE attgenerated WHEN 'v' THEN '' ELSE attname END FROM pg_attribute
                WHERE attrelid = TG_RELID AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
          textin(record_out(OLD)), textin(record_out(NEW)));
  RETURN NULL;
END $$)";

// For each object in or for the schema $1: its name, how to drop it, and its settings.
constexpr const char* kPresent = R"(
  SELECT name, undo, settings FROM pg_namespace n, LATERAL (
    SELECT 1, format('trigger %s on %s.%s%s', tgname, s.nspname, relname,
                     CASE WHEN tgenabled <> 'A' THEN ', off' END),
           format('DROP TRIGGER %I ON %I.%I', tgname, s.nspname, relname), proconfig::text
    FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid JOIN pg_class c ON c.oid = tgrelid
    JOIN pg_namespace s ON s.oid = relnamespace WHERE pronamespace = n.oid AND tgparentid = 0
    UNION ALL
    SELECT 2, 'function ' || proname, format('DROP FUNCTION %I.%I()', n.nspname, proname),
           proconfig::text
    FROM pg_proc WHERE pronamespace = n.oid
    UNION ALL
    SELECT 3, 'change table ' || relname, format('DROP TABLE %I.%I', n.nspname, relname), ''
    FROM pg_class WHERE relnamespace = n.oid AND relkind = 'r'
    UNION ALL
    SELECT 4, 'schema ' || n.nspname, format('DROP SCHEMA %I', n.nspname), ''
  ) AS objects(rank, name, undo, settings)
  WHERE n.nspname = $1 ORDER BY rank, name)";

constexpr const char* kHasRights = R"(
  SELECT bool_and(has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, needed))
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace,
       unnest(ARRAY['SELECT', 'UPDATE', 'DELETE']) AS needed
  WHERE nspname || '.' || relname = $1)";

class PostgresTriggers final : public Triggers {
 public:
  PostgresTriggers(Connection& connection, const Zone& zone, std::string schema)
      : connection_(connection), zone_(zone.name()), schema_(std::move(schema)) {}

  [[nodiscard]] std::string table(const std::string& name,
                                  const Relation& /*relation*/) const override {
    return schema_ + "." + name;
  }

  std::vector<SourceObject> wanted(const std::string& name, const Relation& relation) override {
    require_plain_table(connection_, relation);
    const std::string changes = table(name, relation);
    const auto trigger = [&](const char* suffix, const char* events, const char* level) {
      return SourceObject{
          .name = fmt::format("trigger {}_{} on {}", name, suffix, join(relation.path, ".")),
          .create = {fmt::format(
                         "CREATE TRIGGER {}_{} AFTER {} ON {}\nFOR EACH {} EXECUTE FUNCTION {}()",
                         name, suffix, events, relation.sql, level, changes),
                     fmt::format("ALTER TABLE {} ENABLE ALWAYS TRIGGER {}_{}", relation.sql, name,
                                 suffix)},
          .version = zone_};
    };
    return {{.name = "schema " + schema_, .create = {"CREATE SCHEMA " + schema_}},
            {.name = "change table " + name,
             .create =
                 Names{fmt::format(kTable, changes), insert_marker(changes, "gen_random_uuid()")} +
                 grants(changes)},
            {.name = "function " + name,
             .create = {fmt::format(kFunction, "table"_a = changes, "zone"_a = sql::literal(zone_)),
                        fmt::format("REVOKE ALL ON FUNCTION {}() FROM PUBLIC", changes)},
             .version = zone_},
            trigger("r", "INSERT OR UPDATE OR DELETE", "ROW"),
            trigger("t", "TRUNCATE", "STATEMENT")};
  }

  std::vector<SourceObject> present(const std::string& /*prefix*/) override {
    std::vector<SourceObject> objects;
    for (const Names& row : connection_.query(kPresent, {schema_})) {
      objects.push_back({.name = row[0], .drop = {row[1]}, .version = row[2]});
    }
    return objects;
  }

  void require_rights(const std::string& table) override {
    if (connection_.query(kHasRights, {table}).at(0).at(0) == "t") return;
    throw Error(Fault::Source, "this role may not read and prune the change table " + table,
                fmt::format("Have an administrator run: {};", join(grants(table), "; ")));
  }

  void inspect(const Relation& relation, Backlog& backlog) override {
    backlog.layout = relation.layout;
  }

  void split(std::string_view row, Image& values) const override { split_fields(row, values); }
  [[nodiscard]] const Spelling& spelling() const override { return postgres::spelling(); }

 private:
  Names grants(const std::string& table) {
    const std::string role = sql::quote(connection_.query("SELECT current_user").at(0).at(0));
    return {fmt::format("GRANT USAGE ON SCHEMA {} TO {}", schema_, role),
            fmt::format("GRANT SELECT, UPDATE, DELETE ON {} TO {}", table, role)};
  }

  Connection& connection_;
  std::string zone_;
  std::string schema_;
};

}  // namespace

std::unique_ptr<Triggers> triggers(Connection& connection, const Zone& zone,
                                   const std::string& subscriber) {
  return std::make_unique<PostgresTriggers>(connection, zone, subscriber);
}

}  // namespace tidemark::postgres
