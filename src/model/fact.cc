#include <fmt/format.h>

#include <algorithm>

#include "base/probe.h"
#include "model/dimension/asks.h"
#include "model/dimension/calendar.h"
#include "model/pinning.h"
#include "model/steps.h"
#include "model/target.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

/// An entry of `dimensions`, resolved.
struct Lookup {
  const Role* role;
  const State* dimension;
  Columns columns;
  std::optional<Column> time;

  [[nodiscard]] bool is_calendar() const { return dimension->storage == Storage::Calendar; }
  [[nodiscard]] const std::string& name() const { return role->dimension.text; }
  /// Whether a member may have more than one version to choose from.
  [[nodiscard]] bool needs_time() const {
    return dimension->dimension.versioned && !dimension->dimension.one_version_each;
  }
};

class FactUpdate {
 public:
  FactUpdate(Work& work, const FactSpec& spec)
      : work_(work),
        spec_(spec),
        from_(spec.from.text),
        input_(work, from_),
        key_(input_.state().key) {
    const Columns available = input_.state().visible_columns();
    leading_ = pick(input_.state().columns, key_);
    if (spec.time) time_ = spec.time->time_column(available, from_);
    if (time_ && !contains(key_, time_->name)) leading_.push_back(*time_);
    for (const Role& role : spec.roles) lookups_.push_back(resolve(role, available));
    outputs_ = bind_outputs(work, spec.columns, available, from_);
    std::erase_if(outputs_, [&](const Computed& output) {
      return output.is_plain && find_column(leading_, output.column.name) != nullptr;
    });
  }

  void run() {
    Columns surrogate_keys;
    for (const Lookup& lookup : lookups_) {
      surrogate_keys.push_back(
          {.name = lookup.role->surrogate_key.text,
           .type = {.kind = lookup.is_calendar() ? Kind::Integer : Kind::BigInt}});
    }
    Target target(work_, {.columns = leading_ + surrogate_keys + columns_of(outputs_),
                          .identity = key_,
                          .label = key_,
                          .time = time_ && time_->type.is_time() ? time_->name : "",
                          .distinct = input_.state().journal.distinct});
    if (work_.must_recompute()) {
      target.write(facts({.rows = input_.state().rows, .probe = input_.live()}), target.table());
    } else {
      load_changes(target);
      move_facts(target);
    }
    probe("fact.written");
    prepare_searches(target);
    remember();
  }

 private:
  [[nodiscard]] Lookup resolve(const Role& role, const Columns& available) const {
    Lookup lookup{.role = &role,
                  .dimension = &work_.input(role.dimension.text),
                  .columns = columns_named(role.columns, available, from_),
                  .time = role.at ? role.at->time_column(available, from_) : time_};
    if (lookup.columns.size() != lookup.dimension->key.size()) {
      throw role.dimension.error(
          fmt::format("{} is looked up by ({}), but its key is ({})", lookup.name(),
                      join(names_of(lookup.columns)), join(lookup.dimension->key)),
          "Give one column for each column of the key, in that order.");
    }
    if (lookup.is_calendar()) std::ignore = role.columns.front().time_column(available, from_);
    return lookup;
  }

  /// The values by which a row of the input names its member, in the order of the member's key.
  [[nodiscard]] Names member_of(const Lookup& lookup) const {
    const Columns key = pick(lookup.dimension->columns, lookup.dimension->key);
    Names values;
    for (std::size_t i = 0; i < key.size(); ++i) {
      const Column& column = lookup.columns[i];
      values.push_back(
          comparable(work_.dialect, sql::quote(column.name), column.type, key[i].type));
    }
    return values;
  }

  /// A join of `r` with the version that each of `rows` needs, as `d` and the lookup's number.
  std::string join_versions(const Lookup& lookup, std::size_t n, const Temp& rows) {
    const State& dimension = *lookup.dimension;
    Names items;
    Names conditions;
    for (std::size_t i = 0; const std::string& value : member_of(lookup)) {
      const std::string name = sql::quote(dimension.key[i]);
      items.push_back(fmt::format("{} AS {}", value, name));
      conditions.push_back(fmt::format("r.__key{0}_{1} = d{0}.{2}", n, i++, name));
    }
    std::string versions = sql::quote(lookup.name());
    if (lookup.needs_time()) {
      const std::string asks = fmt::format("(SELECT {}, {} AS __at FROM {} r)", join(items),
                                           as_of(work_, lookup.time), rows.probe);
      // A join on validity is always built on the dimension's side, so that is cut down first.
      if (!work_.must_recompute()) versions = scope_of(work_, asks, dimension.key).of(versions);
      const SpanJoin spans{.key = dimension.key,
                           .asks = asks,
                           .most_asks = rows.rows,
                           .spans = versions,
                           .from = dimension.dimension.valid_from,
                           .to = dimension.dimension.valid_to};
      const auto pinned = pinned_spans(work_, spans);
      versions = pinned.value_or(versions);
      conditions.push_back(pinned ? fmt::format("r.__at{0} = d{0}.__at", n)
                                  : fmt::format("r.__at{0} >= d{0}.{1} AND r.__at{0} < d{0}.{2}", n,
                                                sql::quote(spans.from), sql::quote(spans.to)));
    }
    return fmt::format(" LEFT JOIN {} d{} ON {}", versions, n, join(conditions, " AND "));
  }

  /// Whether each row names the member that was just made of it, which spares the largest join.
  [[nodiscard]] bool is_own_member(const Lookup& lookup) const {
    const Numbering& numbering = lookup.dimension->dimension.numbering;
    return !work_.orders.thorough && numbering.run == work_.orders.run &&
           numbering.input == from_ && numbering.head == input_.state().head &&
           names_of(lookup.columns) == lookup.dimension->key;
  }

  void require_readable_times(const std::string& rows) {
    Columns times;
    for (const Lookup& lookup : lookups_) {
      const bool is_timeless = !lookup.is_calendar() && !lookup.dimension->dimension.versioned;
      const auto time = lookup.is_calendar() ? lookup.columns.front() : lookup.time;
      if (time && !is_timeless && !std::ranges::contains(times, *time)) times.push_back(*time);
    }
    for (const Column& time : times) require_times(work_, rows, time, key_);
  }

  /// The facts that `rows` of the input give.
  std::string facts(const Temp& rows) {
    require_readable_times(rows.probe);
    Names inner{sql::list(names_of(leading_))};
    Names outer{sql::list(names_of(leading_), "r.{0}")};
    std::string joins;
    for (std::size_t n = 0; n < lookups_.size(); ++n) {
      const Lookup& lookup = lookups_[n];
      const DimensionState& dimension = lookup.dimension->dimension;
      const std::string name = sql::quote(lookup.role->surrogate_key.text);
      if (lookup.is_calendar()) {
        inner.push_back(fmt::format("{} AS __day{}", calendar_key(work_, lookup.columns[0]), n));
        outer.push_back(fmt::format("r.__day{} AS {}", n, name));
        continue;
      }
      if (is_own_member(lookup)) {
        probe("shortcut.own_members");
        inner.push_back(fmt::format("_seq + {} AS __own{}", dimension.numbering.offset, n));
        outer.push_back(fmt::format("r.__own{} AS {}", n, name));
        continue;
      }
      for (std::size_t i = 0; const std::string& value : member_of(lookup))
        inner.push_back(fmt::format("{} AS __key{}_{}", value, n, i++));
      if (lookup.needs_time())
        inner.push_back(fmt::format("{} AS __at{}", as_of(work_, lookup.time), n));
      joins += join_versions(lookup, n, rows);
      outer.push_back(
          fmt::format("coalesce(d{}.{}, 0) AS {}", n, sql::quote(dimension.surrogate_key), name));
    }
    for (const Computed& output : outputs_) {
      inner.push_back(output.item());
      outer.push_back("r." + sql::quote(output.column.name));
    }
    return fmt::format("(SELECT {} FROM (SELECT {} FROM {} AS {}) r{})", join(outer), join(inner),
                       rows.probe, sql::quote(from_), joins);
  }

  void load_changes(Target& target) {
    if (!work_.has_news_from(from_)) return;
    const std::int64_t position = work_.position(from_);
    const Scope replaced = scope_of(work_, input_.replaced_since(position), key_);
    if (replaced.is_empty()) probe("shortcut.append_only");
    // Kept in a table, so that the warehouse knows how few they are when it plans the joins.
    const Temp rows = work_.temp(fmt::format("SELECT * FROM {} r", input_.live_since(position)));
    target.write(facts(rows),
                 replaced.is_empty() ? std::nullopt : std::optional(replaced.of(target.table())));
  }

  /// The members whose versions were redrawn, each with the first instant that is affected.
  Temp redrawn_members(const Lookup& lookup) {
    const DimensionState& dimension = lookup.dimension->dimension;
    // A member that is new cannot be in use, unless a fact has already missed it.
    return work_.temp(fmt::format(
        R"(SELECT {0}, min({1}) FILTER (WHERE __net <> 0) AS __since
           FROM (SELECT {0}, {1}, sum(__sign) AS __net, min(__sign) AS __least FROM {3} t GROUP BY {0}, {1}, {2}) v
           GROUP BY {0} HAVING bool_or(__net <> 0) AND {4})",
        sql::list(lookup.dimension->key), sql::quote(dimension.valid_from),
        sql::quote(dimension.surrogate_key),
        trail_since(lookup.name(), work_.position(lookup.name())),
        work_.state.fact.complete ? "min(__least) < 0" : "TRUE"));
  }

  /// A query for the rows that may now belong to another version. Empty if there can be none.
  std::string rows_to_move(const Lookup& lookup) {
    if (lookup.is_calendar() || !work_.has_news_from(lookup.name())) return {};
    const Temp members = redrawn_members(lookup);
    if (members.rows == 0) return {};
    // Later rows have just been looked up.
    std::string candidates =
        fmt::format("SELECT * FROM {} r WHERE _seq <= {}", input_.live(), work_.position(from_));
    if (lookup.time && lookup.time->type.is_time()) {
      // New versions mostly start after the newest fact, and then nothing is read at all.
      const Instant since =
          instant_at(work_
                         .value(fmt::format("SELECT {} FROM {}",
                                            work_.dialect.micros("min(__since)"), members.name))
                         .integer());
      if (since > kBeginning) {
        candidates =
            fmt::format("{0} AND {1} UNION ALL {0} AND {2} IS NULL", candidates,
                        roughly_between(*lookup.time, since, kEnd), sql::quote(lookup.time->name));
      }
    }
    Names values;
    Names conditions{"r.__at >= m.__since"};
    for (std::size_t i = 0; const std::string& value : member_of(lookup)) {
      values.push_back(fmt::format("{} AS __key{}", value, i));
      conditions.push_back(
          fmt::format("r.__key{} = m.{}", i, sql::quote(lookup.dimension->key[i])));
      ++i;
    }
    return fmt::format(
        "SELECT DISTINCT {} FROM (SELECT {}, {}, {} AS __at FROM ({}) c) r JOIN {} m ON {}",
        sql::list(key_, "r.{0}"), sql::list(key_), join(values), as_of(work_, lookup.time),
        candidates, members.probe, join(conditions, " AND "));
  }

  void move_facts(Target& target) {
    Names queries;
    for (const Lookup& lookup : lookups_) {
      if (const std::string query = rows_to_move(lookup); !query.empty()) queries.push_back(query);
    }
    if (queries.empty()) return;
    const Scope scope(work_.temp(join(queries, " UNION ")), key_);
    if (scope.is_empty()) return;
    const Temp rows = work_.temp(fmt::format("SELECT * FROM {} r", scope.of(input_.live())));
    probe("fact.rekeyed", target.write(facts(rows), scope.of(target.table())).changed);
  }

  /// Those of load_changes() and move_facts().
  void prepare_searches(const Target& target) const {
    input_.prepare_search(work_.db);
    work_.db.prepare_search(target.table(), key_);
    for (const Lookup& lookup : lookups_) {
      if (lookup.is_calendar()) continue;
      work_.db.prepare_search(input_.table(), names_of(lookup.columns));
      if (lookup.time && lookup.time->type.is_time())
        work_.db.prepare_search(input_.table(), {lookup.time->name});
    }
  }

  void remember() {
    FactState fact{.time = time_ ? time_->name : ""};
    for (const Lookup& lookup : lookups_) {
      fact.dimensions[lookup.role->surrogate_key.text] = lookup.name();
      const auto& positions = lookup.dimension->positions;
      const auto seen = positions.find(ask_label(spec_, *lookup.role));
      fact.complete &= seen != positions.end() && seen->second == input_.state().head;
    }
    // A rollup reads these too.
    if (fact.time != work_.state.fact.time || fact.dimensions != work_.state.fact.dimensions) {
      work_.state.reset_followers();
    }
    work_.state.key = key_;
    work_.state.fact = std::move(fact);
  }

  Work& work_;
  const FactSpec& spec_;
  std::string from_;
  Journal input_;
  Names key_;
  std::optional<Column> time_;
  Columns leading_;  // The key and the time.
  std::vector<Lookup> lookups_;
  std::vector<Computed> outputs_;
};

}  // namespace

void update(Work& work, const FactSpec& spec) {
  if (!work.must_recompute() && !work.has_news()) return probe("shortcut.nothing_due");
  FactUpdate(work, spec).run();
}

}  // namespace tidemark
