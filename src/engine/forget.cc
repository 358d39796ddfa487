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

class Forget {
 public:
  Forget(const Project& project, const Step& feed, const Names& key, Progress& progress)
      : project_(project),
        feed_(feed),
        progress_(progress),
        db_(open_warehouse(project, Access::Write, progress)),
        ledger_(*db_, project) {
    const State* state = ledger_.standings.find(name());
    if (state == nullptr)
      throw Error(Fault::Data, name() + " has not been loaded", "Load it first: tidemark run");
    if (state->is_bag())
      throw feed.name.error(name() + " has no key that could tell the row", "Give it a `key`.");
    key_ = pick(state->columns, state->key);
    personal_ = names_of(columns_named(feed.feed_rules()->personal,
                                       state->columns + state->journal.retired, name()));
    is_the_row_ = has_key(db_->dialect(), key_, key);
    Names typed;
    for (const auto& [column, value] : std::views::zip(key_, key)) {
      typed.push_back(comparable(db_->dialect(), sql::literal(value), {}, column.type) + " AS " +
                      sql::quote(column.name));
    }
    rows_ = fmt::format("(SELECT {})", join(typed));
    for (const Step* step : running_order(project, with_downstream(project, {name()}))) {
      if (step != &feed && ledger_.standings.find(step->name.text) != nullptr)
        derived_.push_back(step);
    }
    changes_ = count_in(Journal(name(), *state).table());
    const auto was_imported = [&](const Step* step) {
      const State& its = *ledger_.standings.find(step->name.text);
      return !its.dimension.imported.empty() && shares_key(its) &&
             count_in(private_table(step->name.text, "imported")) > 0;
    };
    if (changes_ == 0 && std::ranges::none_of(derived_, was_imported)) {
      throw Error(Fault::Data, fmt::format("{} has nothing with the key {}", name(), join(key)),
                  fmt::format("Look its {} up with `tidemark sql`.", join(state->key)));
    }
  }

  [[nodiscard]] Report losses() const {
    refuse_needed_columns();
    Report report{.columns = {"name", "kind", "erased"}};
    const auto add = [&](const Step& step, const std::string& what) {
      report.rows.push_back({Cell::of(step.name.text), Cell::of(step.kind), Cell::of(what)});
    };
    add(feed_, fmt::format("{} in {} changes", join(personal_), changes_));
    for (const Step* step : derived_) {
      if (step->as<ExportSpec>() != nullptr) continue;
      if (ledger_.standings.task(step->name.text)->paused) {
        throw Error(Fault::Usage,
                    fmt::format("{} is paused, and would keep the values", step->name.text),
                    "Resume it first.");
      }
      add(*step, "what is made from them");
    }
    return report;
  }

  Outcomes perform() {
    Schedule schedule{.orders = {.now = ledger_.last_run_at(), .allow_deletes = true}};
    schedule.amendments.emplace_back(&feed_, [this](Work& work) {
      work.counts.changed = forget_rows(work, rows_, personal_);
      forget_hidden_rows(work);
      erase_messages(work);
      request_compaction(work.db, project_);
    });
    for (const Step* step : derived_) {
      if (step->as<ExportSpec>() != nullptr) continue;
      schedule.amendments.emplace_back(step, [this](Work& work) { erase_derived(work); });
      schedule.turns.push_back({.step = step});
    }
    const Names unreached = out_of_reach();
    Outcomes outcomes =
        Runner(*db_, ledger_, project_, std::move(schedule), progress_).perform("forget " + name());
    for (const std::string& place : unreached) progress_.notice("not reached: " + place);
    return outcomes;
  }

 private:
  [[nodiscard]] const std::string& name() const { return feed_.name.text; }

  [[nodiscard]] std::int64_t count_in(const std::string& table) const {
    return to_rows(*db_->query(fmt::format("SELECT count(*) FROM {} WHERE {}", table, is_the_row_)),
                   Zone{})[0][0]
        .integer();
  }

  /// Without those, rows would be deleted or rejected, and totals would change.
  void refuse_needed_columns() const {
    Words needed;
    if (const auto& condition = feed_.feed_rules()->deleted_when) needed.push_back(*condition);
    const StepNames holders = with_downstream(project_, {name()});
    for (const Step* step : derived_) {
      const auto* table = step->as<TableSpec>();
      for (const LookupSpec& lookup :
           table == nullptr ? std::vector<LookupSpec>{} : table->lookups) {
        if (holders.contains(lookup.from.text))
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

  /// An error may quote a row.
  static void erase_messages(Work& work) {
    const std::string step = sql::literal(work.name());
    work.db.execute(fmt::format("DELETE FROM {} WHERE name = {} AND failed", kRejectsTable, step));
    work.db.execute(fmt::format(
        "UPDATE _tidemark.runs SET error = 'erased' WHERE error IS NOT NULL "
        "AND run IN (SELECT run FROM _tidemark.steps WHERE name = {} AND error IS NOT NULL)",
        step));
    work.db.execute(fmt::format(
        "UPDATE _tidemark.steps SET error = 'erased' WHERE name = {} AND error IS NOT NULL", step));
  }

  [[nodiscard]] bool shares_key(const State& state) const { return state.key == names_of(key_); }

  /// Recomputing would leave the old values in withdrawn changes and in trails.
  void erase_derived(Work& work) const {
    erase_messages(work);
    State& state = work.state;
    if (state.storage == Storage::Derived) {
      create_journal(work);
      return work.start_over();
    }
    if (state.storage == Storage::Captured) {
      if (shares_key(state)) forget_rows(work, rows_, personal_);
      return;
    }
    if (!state.dimension.imported.empty())
      erase_feeds_forgotten(work, private_table(work.name(), "imported"));
    work.db.execute("DELETE FROM " + private_table(work.name(), "trail"));
    state.reset_followers();
  }

  [[nodiscard]] Names out_of_reach() const {
    Names places{"the source, and backups of the warehouse",
                 "the same person under another key, or in another feed"};
    if (project_.warehouse.system != WarehouseSpec::System::DuckDb) {
      places.emplace_back("the server's own logs and old row versions, until it cleans them up");
    }
    if (ledger_.standings.find(name())->rejects > 0)
      places.push_back(fmt::format("rejects of {} that show no key", name()));
    for (const Step* step : derived_) {
      if (step->as<ExportSpec>() != nullptr)
        places.push_back(fmt::format("the files that {} has written", step->name.text));
      const State& state = *ledger_.standings.find(step->name.text);
      if (step->as<SqlTableSpec>() == nullptr && state.dimension.imported.empty()) continue;
      places.push_back(
          fmt::format(fmt::runtime(shares_key(state) ? "columns of other names in the history of {}"
                                                     : "the history of {}"),
                      step->name.text));
    }
    for (const std::string& step : ledger_.left_over())
      places.push_back(fmt::format("{}, which is left over: drop it", step));
    return places;
  }

  const Project& project_;
  const Step& feed_;
  Progress& progress_;
  std::unique_ptr<Warehouse> db_;
  Ledger ledger_;
  Columns key_;
  Names personal_;
  std::string is_the_row_;
  std::string rows_;
  std::int64_t changes_ = 0;
  std::vector<const Step*> derived_;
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
