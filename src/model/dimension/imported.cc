// Beside the input's columns that the old table had, the private table has `__from`, the old
// `__key`, and on each member's last version `__taken`, the time of the import, and `__ends`.
#include "model/dimension/imported.h"

#include <fmt/format.h>

#include "model/forgotten.h"
#include "model/keys.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

using namespace fmt::literals;

std::string table_of(const Work& work) { return private_table(work.name(), "imported"); }

/// An end may be inclusive: the day or the second before the next start.
void report_seams(Work& work, const Names& key, const Temp& versions, Progress& progress) {
  constexpr std::size_t kListed = 10;
  const Rows seams = work.rows(fmt::format(
      R"(SELECT DISTINCT {0}, CASE WHEN coalesce(__until > __next, TRUE) THEN 'overlap' ELSE 'leave a gap' END FROM {1}
         WHERE __next IS NOT NULL AND (coalesce(__until > __next, TRUE) OR __next - __until > __slack)
         ORDER BY {0})",
      sql::list(key), versions.name));
  for (std::size_t i = 0; i < std::min(seams.size(), kListed); ++i) {
    progress.notice(
        fmt::format("the imported versions of {} {}; each now ends where the next starts",
                    label(key, seams[i]), seams[i].back().text));
  }
  if (seams.size() > kListed)
    progress.notice(fmt::format("and so do those of {} more keys", seams.size() - kListed));
}

}  // namespace

void adopt_versions(Work& work, const DimensionSpec& spec, const ImportSpec& import,
                    const Temp& rows, const Columns& columns, Progress& progress) {
  const std::string old = join(import.table.table, ".");
  const State& input = work.input(spec.from.text);
  const DimensionShape shape(spec, input);
  for (const std::string& name : shape.key) {
    if (find_column(columns, name) != nullptr) continue;
    throw import.effective.error(
        fmt::format("{} has no column '{}', which is part of the key", old, name),
        fmt::format("Add `rename: {{{}: ITS_NAME}}` to the import.", name));
  }
  Columns kept;
  Names values;
  for (const Column& column : input.visible_columns()) {
    const Column* found = find_column(columns, column.name);
    if (found == nullptr) continue;
    kept.push_back(column);
    values.push_back(work.cast(sql::quote(found->name), column.type) + " AS " +
                     sql::quote(column.name));
  }
  const auto micros_of = [&](const Column& time) {
    require_times(work, rows.name, time, names_of(pick(columns, shape.key)));
    return work.dialect.micros(
        fmt::format("CASE WHEN {0} < {1} THEN {1} WHEN {0} > {2} THEN {2} ELSE {0} END",
                    work.dialect.instant(sql::quote(time.name), time, DayEdge::Start),
                    sql::literal(kBeginning), sql::literal(kEnd)));
  };
  const std::optional<Column> expires =
      import.expires.transform([&](const Word& name) { return name.time_column(columns, old); });
  const Type number{.kind = Kind::BigInt};
  const Temp versions = work.temp(fmt::format(
      R"(SELECT *, lead(__start) OVER w AS __next,
                __start + row_number() OVER (PARTITION BY {key}, __start ORDER BY __key, __until) - 1 AS __from
         FROM (SELECT {values}, coalesce({start}, {beginning}) AS __start, {until} AS __until, {old_key} AS __key,
                      {slack} AS __slack FROM {rows}) r
         WHERE {has_key} AND coalesce(__key > 0, TRUE) WINDOW w AS (PARTITION BY {key} ORDER BY __start, __key, __until))",
      "key"_a = sql::list(shape.key), "values"_a = join(values),
      "start"_a = micros_of(import.effective.time_column(columns, old)),
      "beginning"_a = micros(kBeginning),
      "until"_a = expires ? micros_of(*expires) : work.cast("NULL", number),
      "old_key"_a = work.cast(import.surrogate_key
                                  ? sql::quote(import.surrogate_key->column(columns, old).name)
                                  : "NULL",
                              number),
      "slack"_a = expires && expires->type.is_time() && !expires->type.is(Kind::Date)
                      ? "1000000"
                      : "90000000000",
      "rows"_a = rows.name, "has_key"_a = sql::all(shape.key, "{0} IS NOT NULL")));
  const char* remedy = "Mend those rows of the old table. Nothing was imported.";
  if (import.surrogate_key) {
    const std::string name = sql::quote(import.surrogate_key->text);
    refuse_bad_keys(
        work.rows(bad_keys(fmt::format("(SELECT __key AS {} FROM {})", name, versions.name),
                           {import.surrogate_key->text})),
        {import.surrogate_key->text}, remedy);
  }
  if (!shape.versioned()) {
    refuse_bad_keys(work.rows(bad_keys(versions.name, shape.key)), shape.key,
                    "Give the dimension `history` columns.");
  }
  Names lacking;
  for (const auto& attribute : shape.attributes) {
    if (!contains(names_of(kept) + lacking, attribute.source)) lacking.push_back(attribute.source);
  }
  if (!lacking.empty()) {
    progress.notice(fmt::format(
        "{} has no {}, so its versions take the first captured values. If that is a matter "
        "of names, undo this run and add `rename` to the import.",
        old, join(lacking)));
  }
  if (expires) report_seams(work, shape.key, versions, progress);
  if (versions.rows < rows.rows) {
    progress.notice(fmt::format("{} rows of {} stand for no member, and are left out",
                                rows.rows - versions.rows, old));
  }

  const Type instant{.kind = Kind::TimestampTz};
  work.create(table_of(work), kept + Columns{{.name = "__from", .type = instant},
                                             {.name = "__key", .type = number},
                                             {.name = "__taken", .type = instant},
                                             {.name = "__ends", .type = instant}});
  const std::string taken = fmt::format("greatest({}, __from + 1)", micros(work.orders.now));
  const auto if_last = [&](const std::string& time) {
    return work.dialect.from_micros(fmt::format("CASE WHEN __next IS NULL THEN {} END", time));
  };
  work.db.execute(fmt::format(
      "INSERT INTO {} SELECT {}, {}, __key, {}, {} FROM {}", table_of(work),
      sql::list(names_of(kept)), work.dialect.from_micros("__from"), if_last(taken),
      if_last(fmt::format("greatest(least(coalesce(__until, {0}), {0}), __from + 1)", taken)),
      versions.name));
  erase_feeds_forgotten(work, table_of(work));
  work.state.dimension.imported = names_of(kept);
  work.start_over();
}

void seed_keys(Work& work, KeyMap& keys) {
  const Names& key = work.state.key;
  if (const Names lacking = without(key, work.state.dimension.imported); !lacking.empty()) {
    throw work.step.name.error(
        fmt::format("the history that {} imported lacks '{}', which is now part of its key",
                    work.name(), lacking.front()),
        "Give the dimension its former key, or a new name.");
  }
  keys.adopt(fmt::format("(SELECT {}, __from AS __opened, __key FROM {} WHERE __key IS NOT NULL)",
                         sql::list(key), table_of(work)));
}

std::string with_imported(Work& work, const Names& key, const Columns& values,
                          const std::string& states, const Scope& scope) {
  const std::string captured = work.temp(fmt::format("SELECT {}, __from, __gone FROM {} s",
                                                     sql::list(key + names_of(values)), states))
                                   .name;
  Names old_values;
  Names filled;
  for (const Column& column : values) {
    const std::string name = sql::quote(column.name);
    const bool was_imported = contains(work.state.dimension.imported, column.name);
    old_values.push_back(work.cast(was_imported ? "i." + name : "NULL", column.type) + ", ");
    // What the old table lacks reaches back from the first captured state.
    filled.push_back(
        was_imported
            ? name + ", "
            : fmt::format("CASE WHEN __captured THEN {0} ELSE first_value({0}) OVER (PARTITION BY "
                          "{1} ORDER BY __captured DESC, __from) END AS {0}, ",
                          name, sql::list(key)));
  }
  // A captured state that claims to be older than the last imported one takes effect at the import.
  // A member that the source did not have then is deleted.
  return fmt::format(
      R"((
    SELECT {key}, {filled} __from, __gone, __imported FROM (
      SELECT {s_key}, {s_values} CASE WHEN s.__from <= i.__from THEN i.__taken ELSE s.__from END AS __from,
             s.__gone, FALSE AS __imported, TRUE AS __captured
      FROM (SELECT *, lead(__from) OVER (PARTITION BY {key} ORDER BY __from) AS __next FROM {captured}) s
      LEFT JOIN (SELECT * FROM {imported} i WHERE __taken IS NOT NULL) i ON {same}
      WHERE NOT coalesce(s.__from <= i.__from AND s.__next <= i.__taken, FALSE)
      UNION ALL SELECT {i_key}, {old_values} __from, FALSE, TRUE, FALSE FROM {imported} i
      UNION ALL SELECT {i_key}, {old_values} __ends, TRUE, FALSE, FALSE FROM {imported} i
      WHERE __taken IS NOT NULL AND NOT EXISTS (SELECT 1 FROM {captured} s WHERE {same} AND s.__from <= i.__taken)) s))",
      "key"_a = sql::list(key), "filled"_a = join(filled, ""), "s_key"_a = sql::list(key, "s.{0}"),
      "s_values"_a = sql::leading(names_of(values), "s.{0}"), "captured"_a = captured,
      "imported"_a = scope.of(table_of(work)), "same"_a = sql::equal(key, "s", "i"),
      "i_key"_a = sql::list(key, "i.{0}"), "old_values"_a = join(old_values, ""));
}

}  // namespace tidemark
