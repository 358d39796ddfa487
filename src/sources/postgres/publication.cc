// A publication's comment lists the tables whose replica identity tidemark set, as `oid=identity`:
// `d` for the default, `n` for nothing, or the oid of an index. Projects copy these from each
// other.
#include "sources/postgres/publication.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sources/postgres/catalogue.h"
#include "sql/sql.h"

namespace tidemark::postgres {
namespace {

// A table and its partitions: schema, name, oid and replica identity.
constexpr const char* kFamily = R"(
  SELECT nspname, relname, c.oid,
         coalesce((SELECT indexrelid::text FROM pg_index WHERE indrelid = c.oid
                     AND indisreplident AND relreplident = 'i'), relreplident::text)
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE c.oid = $1::regclass OR c.oid IN (SELECT relid FROM pg_partition_tree($1::regclass)))";

constexpr const char* kMembers = R"(
  SELECT nspname, relname FROM pg_publication p JOIN pg_publication_rel ON prpubid = p.oid
  JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace
  WHERE pubname = $1)";

constexpr const char* kComments = R"(
  SELECT pubname, obj_description(oid, 'pg_publication') FROM pg_publication
  WHERE pubname LIKE 'tidemark\_%')";

// Table $1 and the identity $2 in words, unless another project than $3 still publishes the table.
constexpr const char* kRestorable = R"(
  SELECT nspname, relname,
         coalesce((SELECT 'USING INDEX ' || quote_ident(i.relname) FROM pg_class i
                   WHERE i.oid::text = $2), CASE $2 WHEN 'n' THEN 'NOTHING' ELSE 'DEFAULT' END)
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE c.oid = $1::oid AND relreplident = 'f' AND NOT EXISTS (
    SELECT 1 FROM pg_publication_tables t WHERE pubname <> $3 AND pubname LIKE 'tidemark\_%'
      AND (t.schemaname, t.tablename) IN (
        SELECT s.nspname, a.relname FROM pg_class a JOIN pg_namespace s ON s.oid = a.relnamespace
        WHERE a.oid = c.oid OR a.oid IN (SELECT relid FROM pg_partition_ancestors(c.oid)))))";

// A publication of table $1 that lacks some of its columns. Under REPLICA IDENTITY FULL the server
// would refuse updates and deletes. The JSON has what only later versions have.
constexpr const char* kPartialPublication = R"(
  SELECT pubname FROM pg_publication p JOIN pg_publication_tables t USING (pubname)
  JOIN pg_namespace n ON nspname = schemaname
  JOIN pg_class c ON relnamespace = n.oid AND relname = tablename
  WHERE (pubupdate OR pubdelete)
    AND (c.oid = $1::regclass OR c.oid IN (SELECT relid FROM pg_partition_tree($1::regclass))
         OR c.oid IN (SELECT relid FROM pg_partition_ancestors($1::regclass)))
    AND (EXISTS (SELECT 1 FROM pg_publication_rel r WHERE prpubid = p.oid AND prrelid = c.oid
                   AND to_jsonb(r) ->> 'prattrs' IS NOT NULL)
         OR to_jsonb(p) ->> 'pubgencols' = 'n'
            AND EXISTS (SELECT 1 FROM pg_attribute WHERE attrelid = c.oid AND attgenerated <> '')))";

using Identities = std::map<std::string, std::string>;  // By the table's oid.

std::string comment_of(const Identities& identities) {
  Names words;
  for (const auto& [table, identity] : identities)
    words.push_back(fmt::format("{}={}", table, identity));
  return join(words, " ");
}

std::string table_in(const Names& row) { return sql::quote(row[0]) + "." + sql::quote(row[1]); }

class Publisher {
 public:
  Publisher(Connection& connection, std::string name)
      : connection_(connection), name_(std::move(name)) {
    for (const Names& row : connection_.query(kComments)) {
      exists_ |= row[0] == name_;
      for (const std::string& word : split(row[1], ' ')) {
        const Names parts = split(word, '=');
        if (parts.size() != 2 || !parse_number<std::uint32_t>(parts[0])) continue;
        anyones_[parts[0]] = parts[1];
        if (row[0] == name_) ours_[parts[0]] = parts[1];
      }
    }
  }

  Names run(std::span<const Follower> followers) {
    Names tables;
    for (const Follower& follower : followers) {
      require_loggable(connection_, follower.relation);
      if (!std::ranges::contains(tables, follower.relation.sql))
        tables.push_back(follower.relation.sql);
    }
    Names changes = widen_identities(tables);
    changes.append_range(set_members(tables));
    changes.append_range(restore_identities());

    const bool has_slot =
        !connection_.query("SELECT 1 FROM pg_replication_slots WHERE slot_name = $1", {name_})
             .empty();
    // A slot cannot read the log from before its publication.
    const bool keeps_slot = has_slot && exists_ && !tables.empty();
    Names statements;
    if (has_slot && !keeps_slot) statements.push_back(drop_slot(name_));
    if (!changes.empty()) statements.append_range(Names{"BEGIN"} + changes + Names{"COMMIT"});
    if (!keeps_slot && !tables.empty()) statements.push_back(create_slot(name_));
    return statements;
  }

 private:
  Names widen_identities(const Names& tables) {
    Names statements;
    for (const std::string& table : tables) {
      for (const Names& row : connection_.query(kFamily, {table})) {
        const std::string& oid = row[2];
        if (row[3] != "f") {
          statements.push_back(fmt::format("ALTER TABLE {} REPLICA IDENTITY FULL", table_in(row)));
          changed_[oid] = row[3];
        } else if (anyones_.contains(oid)) {
          changed_[oid] = anyones_[oid];
        }
      }
    }
    return statements;
  }

  Names set_members(const Names& tables) {
    if (tables.empty()) return exists_ ? Names{"DROP PUBLICATION " + name_} : Names{};
    Names members;
    for (const Names& row : connection_.query(kMembers, {name_})) members.push_back(table_in(row));
    Names statements;
    if (!std::ranges::is_permutation(members, tables)) {
      // Changes that were made before the table joined, and commit after, would never be sent.
      statements.push_back(fmt::format("LOCK TABLE {} IN SHARE MODE", join(tables)));
      statements.push_back(
          exists_ ? fmt::format("ALTER PUBLICATION {} SET TABLE {}", name_, join(tables))
                  : create_publication(tables));
    }
    if (changed_ != ours_) {
      statements.push_back(fmt::format("COMMENT ON PUBLICATION {} IS {}", name_,
                                       sql::literal(comment_of(changed_))));
    }
    return statements;
  }

  std::string create_publication(const Names& tables) {
    const bool publishes_generated =
        connection_.query("SELECT current_setting('server_version_num')::int >= 180000")[0][0] ==
        "t";
    return fmt::format(
        "CREATE PUBLICATION {} FOR TABLE {}\nWITH (publish_via_partition_root = true{})", name_,
        join(tables), publishes_generated ? ", publish_generated_columns = stored" : "");
  }

  Names restore_identities() {
    Names statements;
    for (const auto& [table, identity] : ours_) {
      if (changed_.contains(table)) continue;
      for (const Names& row : connection_.query(kRestorable, {table, identity, name_})) {
        statements.push_back(
            fmt::format("ALTER TABLE {} REPLICA IDENTITY {}", table_in(row), row[2]));
      }
    }
    return statements;
  }

  Connection& connection_;
  std::string name_;
  bool exists_ = false;
  Identities anyones_;
  Identities ours_;
  Identities changed_;  // What `ours_` is to become.
};

}  // namespace

Names publish(Connection& connection, const std::string& name,
              std::span<const Follower> followers) {
  return Publisher(connection, name).run(followers);
}

void require_loggable(Connection& connection, const Relation& relation) {
  require_plain_table(connection, relation);
  constexpr const char* kFacts = R"(
    SELECT current_setting('wal_level'), pg_is_in_recovery(), relpersistence, relkind,
           EXISTS (SELECT 1 FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 'v')
    FROM pg_class c WHERE oid = $1::regclass)";
  const Names facts = connection.query(kFacts, {relation.sql}).at(0);
  if (facts[0] != "logical") {
    throw Error(Fault::Source,
                fmt::format("the server's wal_level is {}, and must be logical", facts[0]),
                "Have an administrator run `ALTER SYSTEM SET wal_level = logical` and restart it, "
                "or use `capture: trigger`.");
  }
  if (facts[1] == "t") {
    throw Error(Fault::Source, "the server is a standby", "Follow the log of its primary.");
  }
  if (facts[2] != "p") throw no_plain_table(relation);
  // In these cases the server would refuse the application's updates and deletes.
  if (const auto partial = connection.query(kPartialPublication, {relation.sql});
      !partial.empty()) {
    throw Error(
        Fault::Source,
        fmt::format(
            "the publication {} has only some columns of {}, so its rows cannot be logged whole",
            partial[0][0], relation.sql),
        "Use `capture: trigger`.");
  }
  if (facts[3] == "p" && relation.primary_key.empty()) {
    throw Error(Fault::Source, relation.sql + " is partitioned and has no primary key",
                "Give it one, or use `capture: trigger`.");
  }
  if (facts[4] == "t") {
    throw Error(Fault::Source,
                relation.sql + " has a virtual generated column, which cannot be published",
                "Use `capture: trigger`, and `exclude` that column.");
  }
}

std::string create_slot(const std::string& name) {
  return fmt::format("SELECT pg_create_logical_replication_slot({}, 'pgoutput')",
                     sql::literal(name));
}

std::string drop_slot(const std::string& name) {
  return fmt::format("SELECT pg_drop_replication_slot({})", sql::literal(name));
}

}  // namespace tidemark::postgres
