#include "model/replay.h"

#include <fmt/format.h>

#include "base/probe.h"
#include "model/journal.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

using namespace fmt::literals;

class Replayer {
 public:
  Replayer(Work& work, const Replay& replay)
      : work_(work),
        replay_(replay),
        journal_(work.name(), work.state),
        key_(work.state.key),
        columns_(names_of(work.state.columns)) {
    for (const Column& column : work.state.visible_columns()) {
      if (!work.state.journal.unfilled.contains(column.name)) known_.push_back(column);
    }
  }

  Temp run() {
    Temp events = replay_.events;
    if (work_.state.is_bag()) events = work_.temp(with_row_numbers(events.name));
    if (replay_.truncates) events = work_.temp(with_truncations_spelled_out(events.name));
    const Scope repeated(
        work_.temp(fmt::format("SELECT {0} FROM {1} GROUP BY {0} HAVING count(*) > 1",
                               sql::list(key_), events.name)),
        key_);
    const auto in_turn = [&](const Temp& some) {
      const Temp net = repeated.is_empty() ? some : work_.temp(net_of_transactions(some.name));
      return finished(dated(capped(compared(net.name, scope_of(work_, net.name, key_)))), net.name);
    };
    if (replay_.stamp || replay_.marked || replay_.keeps_vanished)
      return work_.temp(in_turn(events));
    probe("shortcut.lone_events");
    if (repeated.is_empty()) return work_.temp(alone(events.probe));
    const std::string others =
        fmt::format("(SELECT * FROM {} e WHERE NOT EXISTS (SELECT 1 FROM {} k WHERE {}))",
                    events.name, repeated.keys(), sql::equal(key_, "e", "k"));
    return work_.temp(
        alone(others) + " UNION ALL " +
        in_turn(work_.temp(fmt::format("SELECT * FROM {} e", repeated.of(events.name)))));
  }

 private:
  /// What the rest of this class makes of a key's only event under plain rules, without its sorts.
  [[nodiscard]] std::string alone(const std::string& events) const {
    const std::string held_at =
        fmt::format("coalesce({}, {})", work_.dialect.micros("h._at"), micros(kBeginning));
    return fmt::format(
        R"(
    SELECT * FROM (
      SELECT {columns},
             CASE WHEN __sign <= 0 THEN CASE WHEN h._change < {delete} THEN {delete} END
                  WHEN coalesce(h._change = {delete}, TRUE) THEN {insert}
                  WHEN {differ} THEN {update} END AS _change,
             {at} AS _at, CASE WHEN __sign <= 0 THEN TRUE END AS _absent, CAST(NULL AS BIGINT) AS _until,
             h._seq AS __replaces, h._change < {delete} AS __was_live, __n, __sign <= 0 AS __lost
      FROM {events} e LEFT JOIN {latest} h ON {same_key}) c
    WHERE _change IS NOT NULL)",
        "columns"_a = sql::list(columns_, "CASE WHEN __sign <= 0 THEN h.{0} ELSE e.{0} END AS {0}"),
        "delete"_a = +kDelete, "insert"_a = +kInsert, "update"_a = +kUpdate,
        "differ"_a = differ(known_, "e.{0}", "h.{0}"),
        "at"_a = work_.dialect.from_micros(
            fmt::format("greatest(least(greatest(__logged, {0} + 1), {1}), {0})", held_at,
                        micros(work_.orders.now))),
        "events"_a = events, "latest"_a = journal_.latest(),
        "same_key"_a = sql::equal(key_, "e", "h"));
  }

  /// Of equal rows in a bag, the one that came first goes first.
  [[nodiscard]] std::string with_row_numbers(const std::string& events) const {
    const Names values = names_of(known_);
    return fmt::format(
        R"(
    SELECT {head} + __n AS _row, e.* FROM {events} e WHERE __sign >= 0
    UNION ALL
    SELECT came._row, {went}
    FROM (SELECT *, row_number() OVER (PARTITION BY {twins} ORDER BY __n) AS __twin
          FROM {events} WHERE __sign < 0) went
    JOIN (SELECT *, row_number() OVER (PARTITION BY {twins} ORDER BY _row) AS __twin
          FROM (SELECT {twins}, {head} + __n AS _row FROM {events} WHERE __sign > 0
                UNION ALL
                SELECT {values}0, _row FROM {mirror} h
                WHERE EXISTS (SELECT 1 FROM {events} e WHERE e.__sign < 0 AND {same_values})) t) came
      ON {same_twin} AND {same_twin_values})",
        "head"_a = work_.state.head, "events"_a = events,
        "went"_a = sql::list(names_of(work_.state.visible_columns() + event_columns()), "went.{0}"),
        "twins"_a = sql::list(values + Names{"__era"}), "values"_a = sql::leading(values),
        "mirror"_a = journal_.mirror(), "same_values"_a = work_.dialect.alike(known_, "e", "h"),
        "same_twin"_a = sql::equal({"__era", "__twin"}, "went", "came"),
        "same_twin_values"_a = work_.dialect.alike(known_, "went", "came"));
  }

  /// A truncation deletes every key that may have been there.
  [[nodiscard]] std::string with_truncations_spelled_out(const std::string& events) const {
    const Names rest = without(columns_, key_) + names_of(event_columns());
    return fmt::format(
        R"(
    SELECT {key}, {rest} FROM {events} WHERE __sign <> 0
    UNION ALL
    SELECT {its_key}, {its_rest}
    FROM (SELECT {key}, __era FROM {events} WHERE __sign > 0 UNION SELECT {key}, 0 FROM {mirror} h) k
    JOIN {events} t ON t.__sign = 0 AND t.__era = k.__era + 1)",
        "key"_a = sql::list(key_), "rest"_a = sql::list(rest), "events"_a = events,
        "its_key"_a = sql::list(key_, "k.{0}"), "its_rest"_a = sql::list(rest, "t.{0}"),
        "mirror"_a = journal_.mirror());
  }

  /// What a transaction leaves of a key is the row that came more often than it went. The order
  /// would not tell: triggers that fire triggers, and keys that are swapped, are recorded out of
  /// it.
  [[nodiscard]] std::string net_of_transactions(const std::string& events) const {
    return fmt::format(
        R"(
    SELECT e.* FROM {events} e JOIN (
      SELECT {key}, max(__n) AS __n FROM (
        SELECT {key}, __txn, coalesce(max(CASE WHEN __net > 0 THEN __came END),
                                      CASE WHEN min(__net) < 0 THEN max(__went) END) AS __n
        FROM (SELECT {key}, __txn, __era, sum(CASE WHEN __sign > 0 THEN 1 ELSE -1 END) AS __net,
                     max(CASE WHEN __sign > 0 THEN __n END) AS __came,
                     max(CASE WHEN __sign <= 0 THEN __n END) AS __went
              FROM (SELECT {key}, __txn, __era, __print, __sign, __n FROM {events}
                    UNION ALL
                    SELECT {key}, __txn, __era, __replaced, -1, NULL FROM {events}
                    WHERE __replaced IS NOT NULL) images
              GROUP BY {key}, __txn, __era, __print) balances
        GROUP BY {key}, __txn, __era) eras
      GROUP BY {key}, __txn) left_over ON {same_event})",
        "events"_a = events, "key"_a = sql::list(key_),
        "same_event"_a = sql::equal(key_ + Names{"__n"}, "e", "left_over"));
  }

  /// Each key's latest change, as its event 0, and the events that change it.
  [[nodiscard]] std::string compared(const std::string& events, const Scope& keys) const {
    const Dialect& dialect = work_.dialect;
    return fmt::format(
        R"((
    SELECT * FROM (
      SELECT {key}, {values} __n, __logged, __stamp, __vanished, __gone, _seq, _absent,
             CASE WHEN __n = 0 THEN NULL
                  WHEN __gone THEN
                    CASE WHEN NOT coalesce(lag(__gone) OVER w, __vanished) THEN {delete} END
                  WHEN coalesce(lag(__gone) OVER w, TRUE) THEN {insert}
                  WHEN {differ} THEN {update} END AS _change,
             row_number() OVER w AS __place
      FROM (SELECT {columns}, __n, __logged, CASE WHEN __sign > 0 THEN {stamp} END AS __stamp,
                   __sign <= 0 AS __vanished, __sign <= 0 OR {marked} AS __gone,
                   CAST(NULL AS BIGINT) AS _seq, CAST(NULL AS BOOLEAN) AS _absent
            FROM {events} AS {name} WHERE {taken}
            UNION ALL
            SELECT {columns}, 0, {held_at}, {held_at}, FALSE, _change = {delete}, _seq, _absent
            FROM {held} h) timeline
      WINDOW w AS (PARTITION BY {key} ORDER BY __n)) steps
    WHERE _change IS NOT NULL OR __n = 0))",
        "key"_a = sql::list(key_), "columns"_a = sql::list(columns_),
        "values"_a = sql::leading(without(columns_, key_),
                                  "CASE WHEN __vanished THEN lag({0}) OVER w ELSE {0} END AS {0}"),
        "delete"_a = +kDelete, "insert"_a = +kInsert, "update"_a = +kUpdate,
        "differ"_a = differ(known_, "{0}", "lag({0}) OVER w"),
        "stamp"_a = replay_.stamp ? dialect.micros(*replay_.stamp) : "CAST(NULL AS BIGINT)",
        "marked"_a = replay_.marked.value_or("FALSE"), "events"_a = events,
        "name"_a = sql::quote(work_.name()),
        "taken"_a = replay_.keeps_vanished ? "__sign > 0" : "TRUE",
        "held_at"_a = dialect.micros("_at"), "held"_a = keys.of(journal_.latest()));
  }

  /// Adds the capture times: as recorded, but rising, by a microsecond if need be, and within the
  /// key's latest change and the run time. A log that counts in seconds yields to a finer stamp.
  [[nodiscard]] std::string capped(const std::string& steps) const {
    return fmt::format(
        R"((
    SELECT *,
           greatest(least(max(CASE WHEN __logged % 1000000 = 0 AND __stamp < {now}
                                        AND __stamp - __logged BETWEEN 0 AND 999999 THEN __stamp
                                   ELSE __logged END - __place) OVER w + __place,
                          {now} + __place - max(__place) OVER whole),
                    max(CASE WHEN __n = 0 THEN __logged ELSE {beginning} END) OVER w) AS __captured,
           lag(_seq) OVER v AS __replaces, NOT lag(__gone) OVER v AS __was_live,
           lead(__n) OVER v IS NULL AS __is_last,
           first_value(__n = 0 AND NOT __gone) OVER w AS __began_live
    FROM {steps} s
    WINDOW v AS (PARTITION BY {key} ORDER BY __n),
           w AS (PARTITION BY {key} ORDER BY __n ROWS UNBOUNDED PRECEDING),
           whole AS (PARTITION BY {key} ORDER BY __n
                     ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)))",
        "now"_a = micros(work_.orders.now), "beginning"_a = micros(kBeginning), "steps"_a = steps,
        "key"_a = sql::list(key_));
  }

  /// Adds the effective times. A stamp counts if it is later than the change before it, which took
  /// effect at its stamp or at its capture time. So a stamp beyond both counts, one beyond neither
  /// does not, and one between them counts if the one before it did.
  [[nodiscard]] std::string dated(const std::string& steps) const {
    if (!replay_.stamp) return fmt::format("(SELECT *, __captured AS __at FROM {} s)", steps);
    return fmt::format(
        R"((
    SELECT *, CASE WHEN max(CASE WHEN __counts THEN __place ELSE 0 END) OVER w >
                        max(CASE WHEN NOT __counts THEN __place ELSE 0 END) OVER w
                   THEN __stamp ELSE __captured END AS __at
    FROM (SELECT *, CASE WHEN __stamp IS NULL OR __stamp > __captured THEN FALSE
                         WHEN coalesce(__stamp > lag(__captured) OVER v, TRUE) THEN TRUE
                         WHEN coalesce(__stamp <= lag(__stamp) OVER v, TRUE) THEN FALSE END AS __counts
          FROM {0} s WINDOW v AS (PARTITION BY {1} ORDER BY __n)) s
    WINDOW w AS (PARTITION BY {1} ORDER BY __n ROWS UNBOUNDED PRECEDING)))",
        steps, sql::list(key_));
  }

  /// A row that is kept or was marked as deleted can leave the source without a change.
  [[nodiscard]] std::string finished(const std::string& steps, const std::string& events) const {
    const bool goes_unseen = replay_.keeps_vanished || replay_.marked;
    const std::string ends = fmt::format(
        "LEFT JOIN (SELECT {0}, TRUE AS __absent FROM {1} GROUP BY {0} "
        "HAVING max(__n) = max(CASE WHEN __sign <= 0 THEN __n END)) e ON {2}",
        sql::list(key_), events, sql::equal(key_, "s", "e"));
    return fmt::format(
        R"(
    SELECT {columns}, _change, {at} AS _at, {absent} AS _absent,
           CASE WHEN NOT __is_last THEN {position} END AS _until,
           CASE WHEN __n = 0 THEN _seq ELSE __replaces END AS __replaces, __was_live, __n,
           __is_last AND __began_live AND __gone AS __lost
    FROM {steps} s {ends}
    WHERE __n > 0 OR (__is_last AND {corrects}))",
        "columns"_a = sql::list(columns_, "s.{0}"), "at"_a = work_.dialect.from_micros("__at"),
        "absent"_a = goes_unseen ? "e.__absent" : "CASE WHEN __vanished THEN TRUE END",
        "position"_a = next_position(work_), "steps"_a = steps, "ends"_a = goes_unseen ? ends : "",
        "corrects"_a = goes_unseen ? "_absent IS DISTINCT FROM e.__absent" : "FALSE");
  }

  Work& work_;
  const Replay& replay_;
  Journal journal_;
  Names key_;
  Names columns_;
  Columns known_;  // A new column gets its values afterwards.
};

}  // namespace

const Columns& event_columns() {
  static const Columns columns = [] {
    Columns numbers;
    for (const char* name :
         {"__n", "__txn", "__logged", "__era", "__sign", "__print", "__replaced"}) {
      numbers.push_back({.name = name, .type = {.kind = Kind::BigInt}});
    }
    return numbers;
  }();
  return columns;
}

Temp replayed_changes(Work& work, const Replay& replay) { return Replayer(work, replay).run(); }

}  // namespace tidemark
