#include "model/dimension/key_map.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/target.h"
#include "sql/sql.h"

namespace tidemark {

using namespace fmt::literals;

KeyMap::KeyMap(Work& work, Columns key)
    : work_(work),
      key_(std::move(key)),
      table_(private_table(work.name(), "keys")),
      is_new_(!std::ranges::is_permutation(work.state.key, names_of(key_))) {
  if (is_new_) {
    work.create(table_, columns());
  } else if (pick(work.state.columns, names_of(key_)) != key_) {
    Names values;
    for (const Column& column : columns()) {
      const std::string name = sql::quote(column.name);
      values.push_back(work.dialect.try_cast(name, column.type) + " AS " + name);
    }
    const Temp old = work.temp(fmt::format("SELECT {} FROM {}", join(values), table_));
    work.create(table_, columns());
    work.db.execute(fmt::format("INSERT INTO {} SELECT * FROM {} WHERE {}", table_, old.name,
                                sql::all(names_of(key_), "{0} IS NOT NULL")));
  }
  work.state.key = names_of(key_);
}

Columns KeyMap::columns() const {
  return key_ + Columns{{.name = "__opened", .type = {.kind = Kind::TimestampTz}},
                        {.name = "__key", .type = {.kind = Kind::BigInt}}};
}

std::string KeyMap::assign(const std::string& versions, const Scope& scope) {
  const Names key = names_of(key_);
  const Names version = key + Names{"__opened"};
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
  last_key = std::max(last_key, work_.value("SELECT max(__key) FROM " + keyed.name).integer());
  rewrite(work_, table_, {.columns = columns(), .identity = key + Names{"__key"}}, keyed.name,
          held);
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
