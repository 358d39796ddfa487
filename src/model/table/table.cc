#include <fmt/format.h>

#include <algorithm>

#include "base/probe.h"
#include "model/forgotten.h"
#include "model/rejects.h"
#include "model/steps.h"
#include "model/table/history.h"
#include "model/table/lookup.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

/// Those of `columns` that the lookup matches on.
Columns matched_among(const TableLookup& lookup, const Columns& columns) {
  Columns found;
  for (const Column& column : lookup.matched()) {
    if (std::ranges::contains(columns, column)) found.push_back(column);
  }
  return found;
}

class TableUpdate {
 public:
  TableUpdate(Work& work, const TableSpec& spec)
      : work_(work),
        spec_(spec),
        from_(spec.from.text),
        input_(work, from_),
        key_(input_.state().key),
        available_(input_.state().visible_columns()) {
    lookups_.reserve(spec.lookups.size());
    for (const LookupSpec& lookup : spec.lookups) {
      available_.append_range(lookups_.emplace_back(work, lookup, available_, from_).taken());
    }
    bind_columns();
  }

  void run() {
    conform();
    const Scope scope = work_.must_recompute() ? Scope{} : dirty_keys();
    if (scope.is_empty()) return;
    const Temp pieces = work_.temp(judged(looked_up(scope)));
    const std::string standing =
        fmt::format("(SELECT * FROM {} WHERE __to = {} AND NOT __gone AND __reason IS NOT NULL)",
                    pieces.name, sql::literal(kEnd));
    refuse_ambiguity(standing);
    list_rejects(standing, scope);
    const bool single =
        scope.is_all() && !input_.state().journal.superseded &&
        pieces.rows == work_.value("SELECT count(*) FROM " + input_.table()).integer();
    write_history(work_, pieces.name, scope, single);
    prepare_searches();
  }

 private:
  void prepare_searches() const {
    input_.prepare_search(work_.db);
    Journal(work_.name(), work_.state).prepare_search(work_.db);
    for (const TableLookup& lookup : lookups_) {
      lookup.prepare_searches();
      if (const Columns own = matched_among(lookup, input_.state().columns); !own.empty())
        work_.db.prepare_search(input_.table(), names_of(own));
    }
  }

  void bind_columns() {
    const Outputs all{{.name = {.text = "*"}}};
    outputs_ = bind_outputs(work_, spec_.columns.empty() ? all : spec_.columns, available_, from_);
    for (const Computed& output : outputs_) {
      if (!output.is_plain && contains(key_, output.column.name)) {
        throw work_.step.name.error(fmt::format("{} keeps the key of {}, so it cannot compute '{}'",
                                                work_.name(), from_, output.column.name),
                                    "Give the computed column another name.");
      }
    }
    const Columns listed = columns_of(outputs_);
    columns_ = pick(input_.state().columns, without(key_, names_of(listed))) + listed;
    require_distinct(names_of(columns_), work_.step.name);
  }

  void conform() {
    State& state = work_.state;
    const std::string& stamp = input_.state().journal.changed_at;
    const std::string changed_at = contains(names_of(columns_), stamp) ? stamp : "";
    if (state.columns == columns_ && state.key == key_ && state.journal.changed_at == changed_at &&
        state.journal.forgotten.empty())
      return;
    state.columns = columns_;
    state.key = key_;
    state.journal = {.changed_at = changed_at};
    work_.start_over();
    create_journal(work_);
  }

  /// Works back through the lookups, from values that changed to the keys that ever had them.
  Scope dirty_keys() {
    const std::string key = sql::list(key_);
    Names keys{fmt::format("SELECT DISTINCT {} FROM {} r", key,
                           input_.changed_since(work_.position(from_)))};
    std::vector<Names> values(lookups_.size());
    for (std::size_t n = lookups_.size(); n-- > 0;) {
      TableLookup& lookup = lookups_[n];
      if (work_.has_news_from(lookup.name())) values[n].push_back(lookup.changed_matches());
      if (values[n].empty()) continue;
      const Temp changed = work_.temp(join(values[n], " UNION ALL "));
      if (const Columns own = matched_among(lookup, input_.state().columns); !own.empty()) {
        keys.push_back(
            fmt::format("SELECT {} FROM {} r", key,
                        rows_matching(work_, input_.table(), own, changed.name, names_of(own))));
        continue;
      }
      std::size_t giver = n - 1;
      while (matched_among(lookup, lookups_[giver].taken()).empty()) --giver;
      values[giver].push_back(lookups_[giver].matches_giving(
          changed.name, matched_among(lookup, lookups_[giver].taken())));
    }
    return {work_.temp(join(keys, " UNION ")), key_};
  }

  std::string looked_up(const Scope& scope) {
    Names columns = names_of(input_.state().columns);
    Temp pieces{.name = fmt::format(
                    "(SELECT *, CAST(NULL AS VARCHAR) AS __reason, FALSE AS __ambiguous FROM {} s)",
                    input_.states(columns, scope)),
                .rows = input_.state().rows};
    for (TableLookup& lookup : lookups_) {
      if (!scope.is_all()) pieces = work_.temp(fmt::format("SELECT * FROM {} p", pieces.name));
      pieces.name = lookup.apply(pieces, columns, !scope.is_all());
      columns.append_range(names_of(lookup.taken()));
    }
    return pieces.name;
  }

  /// Computes the columns and applies the checks. A value on which an expression fails rejects
  /// its row: it stays in the captured history, so as an error it would stop the step for good.
  std::string judged(const std::string& pieces) {
    Columns kept = available_;
    Columns computed;
    Names computing;
    Names checking{"*"};
    Names reasons{"__reason"};
    const auto attempt = [&](const std::string& expression, const Type& type, const Columns& over) {
      return work_.db.attempt(
          {.expression = expression, .type = type, .columns = over, .owner = from_});
    };
    const auto reject_unless = [&](Names& items, const std::string& test, const Columns& over,
                                   const std::string& reason, const std::string& is_excused) {
      items.push_back(fmt::format("{} AS __test{}", attempt(test, {.kind = Kind::Boolean}, over),
                                  reasons.size()));
      reasons.push_back(fmt::format("CASE WHEN NOT (coalesce(__test{}, FALSE) OR {}) THEN {} END",
                                    reasons.size(), is_excused, sql::literal(reason)));
    };
    for (const Computed& output : outputs_) {
      if (output.is_plain) continue;
      const std::string& name = output.column.name;
      std::erase_if(kept, [&](const Column& each) { return same_name(each.name, name); });
      computed.push_back(output.column);
      computing.push_back(attempt(output.sql, output.column.type, available_) + " AS " +
                          sql::quote(name));
      reject_unless(
          computing, fmt::format("length(coalesce({}, '')) >= 0", work_.cast(output.sql, {})),
          available_, fmt::format("{} cannot be computed as {}", name, output.sql), "FALSE");
    }
    // A check's own words say more than an expression's failure, so they come first.
    const auto failures = std::ssize(reasons);
    for (const auto& [name, condition] : spec_.checks) {
      reject_unless(checking,
                    fmt::format("coalesce({}, TRUE)",
                                bind_condition(work_, condition, kept + computed, from_)),
                    kept + computed, fmt::format("check {} failed: {}", name.text, condition.text),
                    lacks_forgotten(work_, condition));
    }
    std::rotate(reasons.begin() + 1, reasons.begin() + failures, reasons.end());
    const Names passed = key_ + without(names_of(kept), key_) + Names{"__reason"};
    return fmt::format(
        R"(SELECT {0}, {1}, coalesce({2}, NULL) AS __reason
           FROM (SELECT {3} FROM (SELECT {1}, {4} FROM {5} AS {6}) AS {6}) p)",
        sql::list(names_of(columns_)), "__from, __to, __gone, __first, __ambiguous", join(reasons),
        join(checking), join(Names{sql::list(passed)} + computing), pieces, sql::quote(from_));
  }

  void list_rejects(const std::string& rejected, const Scope& scope) {
    const std::string key = work_.dialect.json_object(pick(columns_, key_));
    drop_rejects(work_, scope.is_all()
                            ? "TRUE"
                            : fmt::format("key IN (SELECT {} FROM {})", key, scope.keys()));
    add_rejects(
        work_,
        fmt::format(
            "SELECT r.__key, p.__reason, r.__row, NULL, CAST(NULL AS BIGINT), NULL, NULL FROM {} p "
            "JOIN (SELECT *, {} AS __key, {} AS __row FROM {} r) r ON {}",
            rejected, key, work_.dialect.json_object(input_.state().visible_columns()),
            scope_of(work_, rejected, key_).of(input_.live()), sql::equal(key_, "p", "r")));
    const std::int64_t count = work_.state.rejects;
    if (!spec_.reject_limit.allows(count, input_.state().rows))
      throw too_many_rejects(work_, count);
  }

  void refuse_ambiguity(const std::string& rejected) {
    if (lookups_.empty()) return;
    const Cell reason =
        work_.value(fmt::format("SELECT __reason FROM {} r WHERE __ambiguous LIMIT 1", rejected));
    if (reason.null()) return;
    throw Error(Fault::Data, reason.text,
                "A lookup must find one row. Remove the others, or add columns to `match`.");
  }

  Work& work_;
  const TableSpec& spec_;
  std::string from_;
  Journal input_;
  Names key_;
  Columns available_;  // The input's columns, and those taken.
  std::vector<TableLookup> lookups_;
  std::vector<Computed> outputs_;
  Columns columns_;
};

}  // namespace

void update(Work& work, const TableSpec& spec) {
  if (!work.must_recompute() && !work.has_news()) return probe("shortcut.nothing_due");
  TableUpdate(work, spec).run();
}

}  // namespace tidemark
