#include "model/dimension/key_map.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/target.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

using namespace fmt::literals;

Columns and_run(const Columns& columns) {
  return columns + Columns{{.name = "__run", .type = {.kind = Kind::Integer}}};
}

}  // namespace

KeyMap::KeyMap(Work& work, Columns key)
    : work_(work),
      key_(std::move(key)),
      table_(private_table(work.name(), "keys")),
      is_new_(!std::ranges::is_permutation(work.state.key, names_of(key_))) {
  if (is_new_) {
    work.create(table_, columns());
    if (!work.state.key.empty())
      work.db.execute("DROP TABLE IF EXISTS " + private_table(work.name(), "retired"));
  } else if (pick(work.state.columns, names_of(key_)) != key_) {
    convert(table_, columns());
    convert(retired(), and_run(columns()));
  }
  work.state.key = names_of(key_);
}

Columns KeyMap::columns() const {
  return key_ + Columns{{.name = "__opened", .type = {.kind = Kind::TimestampTz}},
                        {.name = "__key", .type = {.kind = Kind::BigInt}}};
}

void KeyMap::convert(const std::string& table, const Columns& columns) {
  Names values;
  for (const Column& column : columns) {
    const std::string name = sql::quote(column.name);
    values.push_back(work_.dialect.try_cast(name, column.type) + " AS " + name);
  }
  const Temp old = work_.temp(fmt::format("SELECT {} FROM {}", join(values), table));
  work_.create(table, columns);
  work_.db.execute(fmt::format("INSERT INTO {} SELECT * FROM {} WHERE {}", table, old.name,
                               sql::all(names_of(key_), "{0} IS NOT NULL")));
}

/// Most dimensions never need this table.
std::string KeyMap::retired() {
  std::string table = private_table(work_.name(), "retired");
  work_.create_if_missing(table, and_run(columns()));
  return table;
}

void KeyMap::retire(const std::string& entries) {
  work_.db.execute(fmt::format("INSERT INTO {0} ({1}, __run) SELECT {1}, {2} FROM {3} e", retired(),
                               sql::list(names_of(columns())), work_.orders.run, entries));
}

void KeyMap::replace(const std::string& entries) {
  for (const Names& same : {Names{"__key"}, version()}) {
    work_.db.execute(fmt::format("DELETE FROM {} k USING {} e WHERE {}", table_, entries,
                                 sql::equal(same, "k", "e")));
  }
  work_.db.execute(fmt::format("INSERT INTO {0} ({1}) SELECT {1} FROM {2} e", table_,
                               sql::list(names_of(columns())), entries));
}

void KeyMap::adopt(const std::string& entries) {
  const Temp missing =
      work_.temp(fmt::format("SELECT * FROM {} e WHERE NOT EXISTS (SELECT 1 FROM {} k WHERE {})",
                             entries, table_, sql::equal(names_of(columns()), "k", "e")));
  if (missing.rows == 0) return;
  const auto sharing = [&](const Names& same) {
    return fmt::format("SELECT k.* FROM {} k JOIN {} e ON {}", table_, missing.name,
                       sql::equal(same, "k", "e"));
  };
  retire(fmt::format("({} UNION {})", sharing({"__key"}), sharing(version())));
  replace(missing.name);
  std::int64_t& last_key = work_.state.dimension.last_key;
  last_key = std::max(last_key, work_.value("SELECT max(__key) FROM " + missing.name).integer());
}

bool KeyMap::rewind(std::int64_t run, std::int64_t last_key) {
  const std::string undone = fmt::format("FROM {} WHERE __run >= {}", retired(), run);
  const Temp lost = work_.temp(fmt::format(
      R"(SELECT * FROM (
           SELECT *, row_number() OVER (PARTITION BY __key ORDER BY __run) AS __of_key,
                  row_number() OVER (PARTITION BY {} ORDER BY __run, __key) AS __of_version
           {} AND __key <= {}) r
         WHERE __of_key = 1 AND __of_version = 1)",
      sql::list(version()), undone, last_key));
  const std::int64_t later =
      work_.db.execute(fmt::format("DELETE FROM {} WHERE __key > {}", table_, last_key));
  if (lost.rows > 0) replace(lost.name);
  work_.db.execute("DELETE " + undone);
  return later + lost.rows > 0;
}

std::string KeyMap::assign(const std::string& versions, const Scope& scope) {
  const Names key = names_of(key_);
  const Names version = this->version();
  std::int64_t& last_key = work_.state.dimension.last_key;
  const std::string held =
      scope.is_all() ? table_ : work_.temp("SELECT * FROM " + scope.of(table_) + " k").name;
  // A first version with a new opening takes over the key of the former one, if that is gone.
  // So an inferred member keeps its key, and so does one whose start is corrected.
  const Temp keyed = work_.temp(fmt::format(
      R"(
    WITH v AS (SELECT * FROM {versions} v)
    SELECT v.*, coalesce(kept.__key, spare.__key,
                         {last} + row_number() OVER (PARTITION BY coalesce(kept.__key, spare.__key) IS NULL
                                                     ORDER BY {order})) AS __key
    FROM v LEFT JOIN {held} kept ON {is_kept}
    LEFT JOIN (SELECT h.* FROM (SELECT *, row_number() OVER (PARTITION BY {key} ORDER BY __opened) AS __rank
                                FROM {held}) h
               WHERE __rank = 1 AND NOT EXISTS (SELECT 1 FROM v WHERE {still_there})) spare
      ON {same_member} AND v.__version = spare.__rank)",
      "versions"_a = versions, "last"_a = last_key, "order"_a = sql::list(version, "v.{0}"),
      "held"_a = held, "is_kept"_a = sql::equal(version, "v", "kept"), "key"_a = sql::list(key),
      "still_there"_a = sql::equal(version, "v", "h"),
      "same_member"_a = sql::equal(key, "v", "spare")));
  const Temp difference = rewrite(
      work_, table_, {.columns = columns(), .identity = key + Names{"__key"}}, keyed.name, held);
  if (difference.rows == 0) return keyed.name;
  const Row tally = work_.rows("SELECT max(__key), max(__held) FROM " + difference.name)[0];
  last_key = std::max(last_key, tally[0].integer());
  if (tally[1].integer() > 0)
    retire(fmt::format("(SELECT * FROM {} WHERE __held > 0)", difference.name));
  return keyed.name;
}

std::string KeyMap::assign_numbered(const std::string& versions, std::int64_t most) {
  std::int64_t& last_key = work_.state.dimension.last_key;
  const std::string keyed =
      fmt::format("(SELECT *, {} + __number AS __key FROM {} v)", last_key, versions);
  work_.db.execute(fmt::format("INSERT INTO {} SELECT {} FROM {} v", table_,
                               sql::list(names_of(columns())), keyed));
  last_key += most;
  return keyed;
}

}  // namespace tidemark
