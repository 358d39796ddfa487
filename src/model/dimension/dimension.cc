#include <fmt/format.h>

#include "base/probe.h"
#include "model/dimension/asks.h"
#include "model/dimension/imported.h"
#include "model/dimension/key_map.h"
#include "model/dimension/versions.h"
#include "model/steps.h"
#include "model/target.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

using namespace fmt::literals;

class DimensionUpdate {
 public:
  DimensionUpdate(Work& work, const DimensionSpec& spec)
      : work_(work),
        spec_(spec),
        input_(work, spec.from.text),
        shape_(spec, input_.state()),
        asks_(follow_asks(work, shape_.key.size())),
        key_(pick(input_.state().columns, shape_.key)) {
    // An input's own rows name only members that exist.
    std::erase_if(asks_, [&](const Ask& ask) {
      return ask.input == spec.from.text && names_of(ask.columns) == shape_.key;
    });
    widen_key_for_asks();
  }

  void run() {
    const TableLayout table = layout();
    refuse_clashes();
    if (table.columns != work_.state.columns) work_.start_over();
    const bool all = work_.must_recompute();
    if (!all && !work_.has_news() && !is_due()) return probe("shortcut.nothing_due");
    if (shape_.effective) {
      const std::string news =
          all ? input_.live() : input_.live_since(work_.position(spec_.from.text));
      refuse_null_members(news);
      require_times(work_, news, *shape_.effective, input_.state().key);
    }

    KeyMap keys(work_, key_);
    if (all && is_imported()) seed_keys(work_, keys);
    Target target(work_, table);
    const Scope scope = all ? Scope{} : dirty_members(keys, target);
    if (!scope.is_empty()) {
      target.write(public_rows(keyed_versions(keys, scope), all), scope.of(target.table()));
    }
    input_.prepare_search(work_.db);
    for (const std::string& searched : {input_.table(), keys.table(), target.table()})
      work_.db.prepare_search(searched, shape_.key);
    work_.db.prepare_search(target.table(), table.identity);
    remember(target);
  }

 private:
  /// An inferred member needs a key that can hold what the fact asked for.
  void widen_key_for_asks() {
    for (const Ask& ask : asks_) {
      for (std::size_t i = 0; i < key_.size(); ++i) {
        const Type& asked = ask.columns[i].type;
        // A float would merge large keys.
        if (asked.is_number() && key_[i].type.is_number() &&
            (!asked.is_float() || key_[i].type.is_float()))
          key_[i].type = wider(key_[i].type, asked);
      }
    }
  }

  [[nodiscard]] TableLayout layout() const {
    const auto column = [](const std::string& name, Kind kind) {
      return Column{.name = name, .type = {.kind = kind}};
    };
    const Bookkeeping& names = spec_.names;
    return {.columns = Columns{column(spec_.surrogate_key.text, Kind::BigInt)} + key_ +
                       shape_.attribute_columns() +
                       Columns{column(names.valid_from, Kind::TimestampTz),
                               column(names.valid_to, Kind::TimestampTz),
                               column(names.version, Kind::Integer),
                               column(names.is_current, Kind::Boolean),
                               column(names.is_deleted, Kind::Boolean),
                               column(names.is_inferred, Kind::Boolean)},
            .identity = {spec_.surrogate_key.text},
            .label = shape_.key + Names{names.version},
            .distinct = input_.state().journal.distinct};
  }

  void refuse_clashes() const {
    const Bookkeeping& own = spec_.names;
    const Names taken{own.valid_from, own.valid_to,   own.version,
                      own.is_current, own.is_deleted, own.is_inferred};
    for (const Column& column : key_ + shape_.attribute_columns()) {
      if (!contains(taken, column.name)) continue;
      throw work_.step.name.error(
          fmt::format("{} would have two columns named '{}'", work_.name(), column.name),
          fmt::format("Give the dimension's own another name: `names: {{{0}: dim_{0}}}`.",
                      fold_case(column.name)));
    }
  }

  [[nodiscard]] bool is_imported() const { return !work_.state.dimension.imported.empty(); }

  [[nodiscard]] bool has_one_version_each() const {
    return !is_imported() && has_single_versions(shape_, input_);
  }

  [[nodiscard]] bool is_due() const {
    return micros(work_.orders.now) >= work_.state.dimension.due;
  }
  [[nodiscard]] std::string key() const { return sql::list(shape_.key); }

  void refuse_null_members(const std::string& news) const {
    const Names& row_key = input_.state().key;
    const Rows rows =
        work_.rows(fmt::format("SELECT {} FROM {} r WHERE {} LIMIT 1", sql::list(row_key), news,
                               sql::any(shape_.key, "{0} IS NULL")));
    if (rows.empty()) return;
    throw Error(Fault::Data,
                fmt::format("the key ({}) is NULL in the row of {} with {}", join(shape_.key),
                            spec_.from.text, label(row_key, rows[0])),
                "Mend that row, or leave it out with the feed's `where`.");
  }

  /// A query for the keys that facts ask for, to follow another in a UNION.
  [[nodiscard]] std::string or_asked(bool all) const {
    std::string queries;
    for (const Ask& ask : asks_) {
      Names values;
      for (std::size_t i = 0; i < key_.size(); ++i) {
        const Column& asked = ask.columns[i];
        values.push_back(
            work_.cast(comparable(work_.dialect, sql::quote(asked.name), asked.type, key_[i].type),
                       key_[i].type));
      }
      queries += fmt::format(" UNION ALL SELECT {} FROM {} r WHERE {} IS NOT NULL", join(values),
                             unseen_rows(work_, ask, all), join(values, " IS NOT NULL AND "));
    }
    return queries;
  }

  /// Each of the keys in `candidates` once, unless `known` has it.
  [[nodiscard]] std::string except(const std::string& candidates, const std::string& known) const {
    return fmt::format(
        "SELECT DISTINCT {} FROM ({}) c WHERE NOT EXISTS (SELECT 1 FROM {} k WHERE {})", key(),
        candidates, known, sql::equal(shape_.key, "c", "k"));
  }

  Scope dirty_members(const KeyMap& keys, const Target& target) {
    std::string rows = input_.changed_since(work_.position(spec_.from.text));
    // Under `effective`, a row may also have left a member.
    if (shape_.effective) rows = scope_of(work_, rows, input_.state().key).of(input_.table());
    std::string members = fmt::format("SELECT DISTINCT {} FROM {} r WHERE {}", key(), rows,
                                      sql::all(shape_.key, "{0} IS NOT NULL"));
    if (!asks_.empty()) {
      const std::string none = fmt::format("SELECT {} FROM {} WHERE FALSE", key(), keys.table());
      members += " UNION " + except(none + or_asked(false), keys.table());
    }
    if (is_due()) {
      members += fmt::format(" UNION SELECT {} FROM {} WHERE {} BETWEEN {} AND {}", key(),
                             target.table(), sql::quote(spec_.names.valid_from),
                             sql::literal(instant_at(work_.state.dimension.due)),
                             sql::literal(work_.orders.now));
    }
    return {work_.temp(members), shape_.key};
  }

  /// The members that have no version of their own, but that a fact uses or once used.
  Temp inferred_members(const KeyMap& keys, const Scope& scope, const std::string& real) {
    const auto held = [&](const char* comparison) {
      return fmt::format("SELECT {} FROM {} k WHERE __opened {} {}", key(), scope.of(keys.table()),
                         comparison, sql::literal(kInferredOpening));
    };
    if (scope.is_all()) {
      // For NOT EXISTS, DuckDB would first gather the distinct keys of all facts.
      return work_.temp(
          fmt::format("SELECT DISTINCT {} FROM ({}) c LEFT JOIN (SELECT * FROM {} v WHERE "
                      "__version = 1) k ON {} "
                      "WHERE k.{} IS NULL",
                      sql::list(shape_.key, "c.{0}"), held("=") + or_asked(true), real,
                      sql::equal(shape_.key, "c", "k"), sql::quote(shape_.key.front())));
    }
    Temp absent = work_.temp(except("SELECT * FROM " + scope.keys(), real));
    if (absent.rows == 0) return absent;
    // A member that has lost all of its rows may be used by facts that were seen long ago.
    const Scope of_absent(absent, shape_.key);
    const bool orphans =
        !work_.rows(fmt::format("SELECT 1 FROM {} r LIMIT 1", of_absent.of("(" + held(">") + ")")))
             .empty();
    return work_.temp(fmt::format("SELECT DISTINCT * FROM {} r",
                                  of_absent.of("(" + held("=") + or_asked(orphans) + ")")));
  }

  // These two are tables, since DuckDB inserts a UNION on all cores only if it is one of tables.

  Temp numbered_after(std::int64_t last, const Temp& members) {
    return work_.temp(
        fmt::format("SELECT *, {} + row_number() OVER (ORDER BY {}) AS __number FROM {}", last,
                    key(), members.name));
  }

  Temp unknown_member() {
    return work_.temp("SELECT " + work_.nulls(key_ + shape_.attribute_columns()));
  }

  std::string keyed_versions(KeyMap& keys, const Scope& scope) {
    const bool numbered = keys.is_new() && has_one_version_each();
    std::string real = versions(work_, shape_, input_, scope);
    if (!numbered) real = work_.temp("SELECT * FROM " + real + " v").name;
    const Temp inferred = inferred_members(keys, scope, real);

    const Columns attributes = shape_.attribute_columns();
    const std::int64_t base = input_.state().journal.base;
    const std::int64_t numbers = input_.state().head - base;
    std::string all = fmt::format(
        "SELECT {}, {} __opened, __version, __to, __gone, FALSE AS __inferred{} FROM {} v", key(),
        sql::leading(names_of(attributes)),
        numbered ? fmt::format(", _seq - {} AS __number", base) : "", real);
    if (inferred.rows > 0) {
      all += fmt::format(" UNION ALL SELECT {}, {}{} {}, 1, {}, FALSE, TRUE{} FROM {}", key(),
                         work_.nulls(attributes), attributes.empty() ? "" : ",",
                         sql::literal(kInferredOpening), sql::literal(kEnd),
                         numbered ? ", __number" : "",
                         numbered ? numbered_after(numbers, inferred).name : inferred.name);
    }
    DimensionState& state = work_.state.dimension;
    state.numbering = {};
    if (!numbered) return keys.assign("(" + all + ")", scope);
    probe("shortcut.single_versions");
    state.numbering = {.run = work_.orders.run,
                       .input = spec_.from.text,
                       .head = input_.state().head,
                       .offset = state.last_key - base};
    return keys.assign_numbered("(" + all + ")", numbers + inferred.rows);
  }

  std::string public_rows(const std::string& keyed, bool with_unknown) {
    const Bookkeeping& names = spec_.names;
    const Columns values = key_ + shape_.attribute_columns();
    const std::string unknown =
        with_unknown
            ? fmt::format(" UNION ALL SELECT 0, u.*, {}, {}, 1, FALSE, FALSE, FALSE FROM {} u",
                          sql::literal(kBeginning), sql::literal(kEnd), unknown_member().name)
            : "";
    return fmt::format(
        R"((
      SELECT __key AS {surrogate_key}, {values},
             CASE __version WHEN 1 THEN {beginning} ELSE __opened END AS {valid_from},
             __to AS {valid_to}, __version AS {version},
             (__version = 1 OR __opened <= {now}) AND {now} < __to AND NOT (__gone OR __inferred) AS {is_current},
             __gone AS {is_deleted}, __inferred AS {is_inferred}
      FROM {keyed} v {unknown}))",
        "surrogate_key"_a = sql::quote(spec_.surrogate_key.text),
        "values"_a = sql::list(names_of(values)), "beginning"_a = sql::literal(kBeginning),
        "valid_from"_a = sql::quote(names.valid_from), "valid_to"_a = sql::quote(names.valid_to),
        "version"_a = sql::quote(names.version), "now"_a = sql::literal(work_.orders.now),
        "is_current"_a = sql::quote(names.is_current),
        "is_deleted"_a = sql::quote(names.is_deleted),
        "is_inferred"_a = sql::quote(names.is_inferred), "keyed"_a = keyed, "unknown"_a = unknown);
  }

  void remember(const Target& target) {
    DimensionState& state = work_.state.dimension;
    state.surrogate_key = spec_.surrogate_key.text;
    state.valid_from = spec_.names.valid_from;
    state.valid_to = spec_.names.valid_to;
    state.versioned = shape_.versioned();
    state.one_version_each = has_one_version_each();
    state.due = kInfinity;
    if (!shape_.effective && !is_imported()) return;
    work_.db.prepare_search(target.table(), {state.valid_from});
    const std::string start = sql::quote(state.valid_from);
    state.due =
        work_
            .value(fmt::format("SELECT min({}) FROM {} WHERE {} > {}", work_.dialect.micros(start),
                               target.table(), start, sql::literal(work_.orders.now)))
            .integer(kInfinity);
  }

  Work& work_;
  const DimensionSpec& spec_;
  Journal input_;
  DimensionShape shape_;
  std::vector<Ask> asks_;
  Columns key_;
};

}  // namespace

void update(Work& work, const DimensionSpec& spec) { DimensionUpdate(work, spec).run(); }

}  // namespace tidemark
