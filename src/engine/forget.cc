#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "capture/files/history.h"
#include "engine/aftercare.h"
#include "engine/amendments.h"
#include "engine/runner.h"
#include "model/forgotten.h"
#include "model/journal.h"
#include "model/rejects.h"
#include "project/graph.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

const State& keyed_state(const Step& feed, const Standings& standings) {
  const std::string& name = feed.name.text;
  const State* state = standings.find(name);
  if (state == nullptr)
    throw Error(Fault::Data, name + " has not been loaded", "Load it first: tidemark run");
  if (state->is_bag())
    throw feed.name.error(name + " has no key that could tell the row", "Give it a `key`.");
  return *state;
}

/// An error may quote a row, and a step that failed lists its rejects.
void erase_messages(Warehouse& db, const StepNames& steps) {
  const std::string of_steps =
      fmt::format("name IN ({})", join(steps | std::views::transform([](const std::string& name) {
                                         return sql::literal(name);
                                       }) |
                                       std::ranges::to<Names>()));
  db.execute(fmt::format("DELETE FROM {} WHERE {} AND failed", kRejectsTable, of_steps));
  db.execute(
      fmt::format("UPDATE _tidemark.runs SET error = 'erased' WHERE error IS NOT NULL "
                  "AND run IN (SELECT run FROM _tidemark.steps WHERE {} AND error IS NOT NULL)",
                  of_steps));
  for (const char* table : {"steps", "tasks"}) {
    db.execute(
        fmt::format("UPDATE _tidemark.{} SET error = 'erased' WHERE {} AND error IS NOT NULL",
                    table, of_steps));
  }
}

class Forget {
 public:
  Forget(const Project& project, const Step& feed, const Names& key, Progress& progress)
      : project_(project),
        feed_(feed),
        progress_(progress),
        db_(open_warehouse(project, Access::Write, progress)),
        ledger_(*db_, project),
        before_(ledger_.standings),
        state_(keyed_state(feed, before_)),
        personal_(names_of(columns_named(feed.feed_rules()->personal,
                                         state_.columns + state_.journal.retired, name()))),
        is_the_row_(has_key(db_->dialect(), pick(state_.columns, state_.key), key)),
        changes_(fmt::format("(SELECT * FROM {} WHERE {})", Journal(name(), state_).table(),
                             is_the_row_)),
        holders_(with_downstream(project, {name()})) {
    for (const Step& step : project.steps) {
      if (&step != &feed && holders_.contains(step.name.text) &&
          before_.find(step.name.text) != nullptr && step.as<ExportSpec>() == nullptr)
        derived_.push_back(&step);
    }
    find_rows(key);
    refuse_needed_columns();
    refuse_paused_steps();
    for (const Step* step : derived_) {
      if (step->as<SqlTableSpec>() != nullptr && repeats_the_row(*step))
        copies_.insert(step->name.text);
    }
  }

  [[nodiscard]] Report losses() const {
    Report report{.columns = {"name", "kind", "erased"}};
    const auto add = [&](const Step& step, const std::string& what) {
      report.rows.push_back({Cell::of(step.name.text), Cell::of(step.kind), Cell::of(what)});
    };
    add(feed_, fmt::format("{} in {} changes", join(personal_), count(changes_)));
    for (const Step* step : derived_) add(*step, "what is made from them");
    return report;
  }

  Outcomes perform() {
    Schedule schedule{.orders = {.now = ledger_.last_run_at(), .allow_deletes = true}};
    schedule.amendments.emplace_back(&feed_, [this](Work& work) {
      work.counts.changed = forget_rows(work, rows_, personal_);
      forget_hidden_rows(work);
      erase_messages(work.db, holders_);
      request_compaction(work.db, project_);
    });
    // Pushes leave the inbox by being loaded, which erases the row in them too.
    if (is_pushed()) {
      schedule.orders.now = ledger_.run_time(std::nullopt);
      schedule.turns.push_back({.step = &feed_});
    }
    for (const Step* step : derived_)
      schedule.amendments.emplace_back(step, [this](Work& work) { erase_derived(work); });
    for (const Step* step : running_order(project_, all_steps(project_))) {
      if (std::ranges::contains(derived_, step)) schedule.turns.push_back({.step = step});
    }
    Outcomes outcomes =
        Runner(*db_, ledger_, project_, std::move(schedule), progress_).perform("forget " + name());
    for (const std::string& place : out_of_reach()) progress_.notice("not reached: " + place);
    for (const Outcome& outcome : outcomes) remark_on(outcome);
    return outcomes;
  }

 private:
  [[nodiscard]] const std::string& name() const { return feed_.name.text; }
  [[nodiscard]] const State& state_of(const Step& step) const {
    return *before_.find(step.name.text);
  }
  [[nodiscard]] bool shares_key(const Step& step) const { return state_of(step).key == state_.key; }

  [[nodiscard]] bool is_pushed() const {
    return feed_.as<FileFeedSpec>() != nullptr && feed_.as<FileFeedSpec>()->pushed;
  }

  [[nodiscard]] std::int64_t count(const std::string& rows) const {
    return to_rows(*db_->query(fmt::format("SELECT count(*) FROM {} r", rows)), Zone{})[0][0]
        .integer();
  }

  /// A person who left the source long ago may be known only to an imported history.
  void find_rows(const Names& key) {
    Names places{changes_};
    for (const Step* step : derived_) {
      if (state_of(*step).dimension.imported.empty() || !shares_key(*step)) continue;
      places.push_back(fmt::format("(SELECT * FROM {} WHERE {})",
                                   private_table(step->name.text, "imported"), is_the_row_));
    }
    const auto found =
        std::ranges::find_if(places, [&](const auto& rows) { return count(rows) > 0; });
    if (found == places.end()) {
      throw Error(
          Fault::Data, fmt::format("{} has nothing with the key {}", name(), join(key)),
          fmt::format("Look its {} up with `tidemark sql`. If the row is new, load it first.",
                      join(state_.key)));
    }
    rows_ = *found;
  }

  /// Without those, rows would be deleted or rejected, and totals would change.
  void refuse_needed_columns() const {
    Words needed;
    if (const auto& condition = feed_.feed_rules()->deleted_when) needed.push_back(*condition);
    for (const Step* step : derived_) {
      if (const auto* dimension = step->as<DimensionSpec>()) needed.append_range(dimension->key);
      const auto* table = step->as<TableSpec>();
      for (const LookupSpec& lookup :
           table == nullptr ? std::vector<LookupSpec>{} : table->lookups) {
        if (holders_.contains(lookup.from.text))
          needed.append_range(lookup.match | std::views::transform(&Pair::value));
      }
    }
    for (const auto& [word, column] : std::views::cartesian_product(needed, personal_)) {
      if (!word.mentions(column)) continue;
      throw word.error(
          fmt::format("'{}' decides which rows are loaded, so it cannot be erased", column),
          "Use another column here, or take it out of `personal`.");
    }
  }

  void refuse_paused_steps() const {
    std::vector<const Step*> needed = derived_;
    if (is_pushed()) needed.push_back(&feed_);
    for (const Step* step : needed) {
      if (!before_.is_paused(step->name.text)) continue;
      throw Error(Fault::Usage,
                  fmt::format("{} is paused, and would keep the values", step->name.text),
                  "Resume it first.");
    }
  }

  /// Whether an SQL table has the same person under the same key. Over a join, a key of the same
  /// name may well be another input's, so there the values must show it.
  [[nodiscard]] bool repeats_the_row(const Step& table) const {
    if (!shares_key(table)) return false;
    if (table.inputs == Names{name()}) return true;
    const State& its = state_of(table);
    const Names shared = without(personal_, without(personal_, names_of(its.columns)));
    return !shared.empty() &&
           count(fmt::format(
               "(SELECT 1 AS one FROM {} f JOIN {} t ON {} WHERE {})", changes_,
               Journal(table.name.text, its).table(), sql::equal(state_.key, "f", "t"),
               sql::any(shared, "CAST(f.{0} AS VARCHAR) = CAST(t.{0} AS VARCHAR)"))) > 0;
  }

  /// Merely to catch up would leave the old values in withdrawn changes and in trails.
  void erase_derived(Work& work) const {
    State& state = work.state;
    work.start_over();
    if (state.storage == Storage::Derived) state.journal.forgotten = personal_;
    if (copies_.contains(work.name())) forget_rows(work, rows_, personal_);
    if (!state.dimension.imported.empty())
      erase_feeds_forgotten(work, private_table(work.name(), "imported"));
    if (state.has_journal()) return;
    work.db.execute("DELETE FROM " + private_table(work.name(), "trail"));
    state.reset_followers();
  }

  [[nodiscard]] Names out_of_reach() const {
    Names places{"the source, backups of the warehouse, and logs that kept tidemark's messages",
                 "the same person under another key, or in another feed"};
    if (project_.warehouse.system != WarehouseSpec::System::DuckDb) {
      places.emplace_back("the server's own logs and old row versions, until it cleans them up");
    }
    if (state_.rejects > 0) places.push_back(fmt::format("rejects of {} that show no key", name()));
    for (const std::string& step : holders_) {
      if (project_.step(step).as<ExportSpec>() != nullptr)
        places.push_back(fmt::format("the files that {} has written", step));
    }
    for (const Step* step : derived_) {
      const State& state = state_of(*step);
      if (!state.holds_history()) continue;
      const bool is_reached =
          state.has_journal() ? copies_.contains(step->name.text) : shares_key(*step);
      places.push_back(fmt::format(
          "{}the history of {}", is_reached ? "columns of other names in " : "", step->name.text));
    }
    for (const Step& step : ledger_.left_over())
      places.push_back(fmt::format("{}, which is left over: drop it", step.name.text));
    return places;
  }

  void remark_on(const Outcome& outcome) const {
    const std::string& step = outcome.step->name.text;
    if (outcome.status != Status::Ok) {
      progress_.notice(fmt::format("not reached: {}, until a run loads it", step));
    } else if (outcome.rejected > state_of(*outcome.step).rejects) {
      progress_.notice(fmt::format(
          "{} now rejects more rows; let its checks pass the NULL to bring them back", step));
    }
  }

  const Project& project_;
  const Step& feed_;
  Progress& progress_;
  std::unique_ptr<Warehouse> db_;
  Ledger ledger_;
  Standings before_;
  const State& state_;
  Names personal_;
  std::string is_the_row_;
  std::string changes_;               // The row's, in the feed's journal.
  std::string rows_;                  // Some that have its key.
  StepNames holders_;                 // The feed, and all that is downstream.
  std::vector<const Step*> derived_;  // Those of them that hold rows, the feed aside.
  StepNames copies_;                  // The SQL tables among those that repeat the row.
};

}  // namespace

std::optional<Outcomes> forget(const Project& project, const std::string& feed, const Names& key,
                               const Consent& consent, Progress& progress) {
  const Step& step = project.step(feed);
  if (step.feed_rules() == nullptr)
    throw Error(Fault::Usage, fmt::format("{} is a {}", feed, step.kind),
                "Name the feed that it comes from.");
  if (step.feed_rules()->personal.empty()) {
    throw step.name.error(fmt::format("{} lists no personal columns", feed),
                          "Add them, as in `personal: [name, email]`.");
  }
  require_warehouse(project);
  Forget forgetting(project, step, key, progress);
  if (!consent(forgetting.losses(), "Erase these values for good?")) return std::nullopt;
  return forgetting.perform();
}

}  // namespace tidemark
