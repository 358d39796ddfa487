#include <fmt/format.h>

#include "capture/files/history.h"
#include "engine/amendments.h"
#include "engine/runner.h"
#include "model/differences.h"
#include "model/rewind.h"
#include "project/graph.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

/// Whether the source may be unable to deliver the changes, or the rows that it has purged, again.
bool cannot_replay(const Step& step) {
  if (const auto* feed = step.as<FeedSpec>())
    return feed->is_recorded() || feed->rules.deletes == ChangeRules::Deletes::Keep;
  return step.as<FileFeedSpec>() != nullptr && step.as<FileFeedSpec>()->pushed;
}

class Undo {
 public:
  Undo(const Project& project, std::int64_t run, Progress& progress)
      : project_(project),
        run_(run),
        progress_(progress),
        db_(open_warehouse(project, Access::Write, progress)),
        ledger_(*db_, project),
        left_over_(ledger_.left_over()) {}

  void require_run() {
    const Rows found =
        ledger_.is_prepared()
            ? rows(fmt::format("SELECT status FROM _tidemark.runs WHERE run = {}", run_))
            : Rows{};
    if (!found.empty() && found[0][0].text != kUndone) return;
    throw Error(Fault::Usage,
                fmt::format(fmt::runtime(found.empty() ? "the run log has no run {}"
                                                       : "run {} is undone already"),
                            run_),
                "See the runs with: tidemark sql \"SELECT * FROM tidemark.runs\"");
  }

  Report losses() {
    Report report{.columns = {"name", "run", "change", "rows", "lost"}};
    for (const Step* step : rewound()) {
      const State& state = *ledger_.standings.find(step->name.text);
      if (state.storage == Storage::Captured) list_changes(*step, state, report);
      if (!state.dimension.imported.empty()) list_import(*step, report);
    }
    return report;
  }

  Outcomes perform() {
    const Cell kept =
        rows(fmt::format("SELECT {} FROM _tidemark.runs WHERE run < {} AND status <> '{}'",
                         db_->dialect().micros("max(run_at)"), run_, kUndone))[0][0];
    Schedule schedule{
        .orders = {.now = instant_at(kept.integer(micros(kBeginning))), .allow_deletes = true},
        .undoes_from = run_};
    for (const Step* step : rewound()) {
      schedule.amendments.emplace_back(step, [this, before = state_before(*step)](Work& work) {
        rewind(work, run_, before);
        if (work.state.capture.has_holdings) rewind_files(work, run_);
      });
    }
    for (const Step* step : running_order(project_, all_steps(project_))) {
      if (step->feed_rules() == nullptr && holds_rows(*step))
        schedule.turns.push_back({.step = step});
    }
    return Runner(*db_, ledger_, project_, std::move(schedule), progress_)
        .perform(fmt::format("undo {}", run_));
  }

 private:
  Rows rows(const std::string& select) { return to_rows(*db_->query(select), project_.zone); }

  [[nodiscard]] bool holds_rows(const Step& step) const {
    const State* state = ledger_.standings.find(step.name.text);
    return state != nullptr && state->storage != Storage::Export;
  }

  /// A left-over step too, or it would bring the undone changes along if its entry came back.
  [[nodiscard]] std::vector<const Step*> rewound() const {
    std::vector<const Step*> steps;
    steps.reserve(project_.steps.size() + left_over_.size());
    for (const Step& step : project_.steps) steps.push_back(&step);
    for (const Step& step : left_over_) steps.push_back(&step);
    std::erase_if(steps, [&](const Step* step) { return !holds_rows(*step); });
    return steps;
  }

  void list_changes(const Step& step, const State& state, Report& report) {
    const std::string changes =
        fmt::format("FROM changes.{} WHERE _run >= {}", sql::quote(step.name.text), run_);
    const Cell name = Cell::of(step.name.text);
    for (const Row& row : rows(fmt::format(
             "SELECT _run, _change, count(*) {} GROUP BY 1, 2 ORDER BY 1, 2", changes))) {
      report.rows.push_back({name, row[0], row[1], row[2], {}});
    }
    if (cannot_replay(step))
      list_lost(name, names_of(state.visible_columns()) + Names{"_at"}, changes, report);
  }

  void list_import(const Step& step, Report& report) {
    const std::string& name = step.name.text;
    if (!state_before(step).dimension.imported.empty()) return;
    const Cell versions = rows("SELECT count(*) FROM " + private_table(name, "imported"))[0][0];
    report.rows.push_back({Cell::of(name), {}, Cell::of("import"), versions, {}});
    progress_.notice(
        fmt::format("{} loses its imported history, unless the old table is still there", name));
  }

  void list_lost(const Cell& name, const Names& columns, const std::string& changes,
                 Report& report) {
    const Rows lost = rows(fmt::format("SELECT {}, _run, _change {} ORDER BY _run, _at LIMIT {}",
                                       sql::list(columns), changes, kMostDifferences));
    for (const Row& row : lost) {
      report.rows.push_back(
          {name, row[columns.size()], row.back(), {}, Cell::of(label(columns, row))});
    }
    if (lost.empty()) return;
    progress_.notice(fmt::format(
        "the source of {} may not deliver those changes again; up to {} are listed as lost",
        name.text, kMostDifferences));
  }

  State state_before(const Step& step) {
    const Rows found =
        rows(fmt::format("SELECT state FROM _tidemark.steps WHERE lower(name) = lower({}) AND run "
                         "< {} AND state IS NOT NULL ORDER BY run DESC LIMIT 1",
                         sql::literal(step.name.text), run_));
    return found.empty() ? State{} : State::from_json(found[0][0].text);
  }

  const Project& project_;
  std::int64_t run_;
  Progress& progress_;
  std::unique_ptr<Warehouse> db_;
  Ledger ledger_;
  std::vector<Step> left_over_;
};

}  // namespace

std::optional<Outcomes> undo(const Project& project, std::int64_t run, const Consent& consent,
                             Progress& progress) {
  require_warehouse(project);
  Undo undoing(project, run, progress);
  undoing.require_run();
  if (!consent(undoing.losses(), fmt::format("Take back run {} and all later ones?", run)))
    return std::nullopt;
  return undoing.perform();
}

}  // namespace tidemark
