#include "engine/commands.h"

#include <algorithm>

#include "capture/files/file_feed.h"
#include "engine/jobs.h"
#include "engine/runner.h"
#include "engine/transaction.h"
#include "model/journal.h"
#include "project/automation.h"
#include "project/graph.h"

namespace tidemark {
namespace {

using Order = std::vector<const Step*>;

bool is_feed(const Step* step) { return step->feed_rules() != nullptr; }

StepNames named_steps(const Project& project, const Names& names) {
  StepNames steps;
  for (const std::string& name : names) steps.insert_range(steps_meant_by(project, name));
  return names.empty() ? all_steps(project) : steps;
}

Order reading_order(const Project& project, const StepNames& names) {
  return running_order(project, with_upstream(project, names));
}

/// Fails if the source of a feed that is not paused cannot even be looked for.
void require_addresses(const Project& project, const Order& order, const Standings& standings) {
  for (const Step* step : order) {
    std::optional<Error> unset;
    if (const auto* feed = step->as<FeedSpec>())
      unset = project.sources.at(feed->source.text).unset;
    if (const auto* feed = step->as<FileFeedSpec>()) unset = feed->place.unset;
    if (unset && !standings.is_paused(step->name.text)) throw Error(*unset);
  }
}

/// Gives the feeds that `order` does not read the columns that they really have.
void copy_shapes(Warehouse& db, Ledger& ledger, const Project& project, const Order& order,
                 const States& real) {
  Transaction transaction(db);
  ledger.prepare();
  for (const Step& step : project.steps) {
    const State* state = real.find(step.name.text);
    if (!is_feed(&step) || state == nullptr || std::ranges::contains(order, &step)) continue;
    Work work(db, project, step, ledger.standings, {},
              {.columns = state->columns,
               .key = state->key,
               .journal = {.changed_at = state->journal.changed_at}});
    create_journal(work);
    ledger.standings[step.name.text] = {.name = step.name.text, .state = work.state};
  }
  transaction.commit();
}

Outcomes try_shapes(const Project& project, const Order& order, const States& real, bool thorough) {
  Progress silent;
  const auto db = open_warehouse(project, Access::Shapes, silent);
  Ledger ledger(*db, project);
  copy_shapes(*db, ledger, project, order, real);
  Schedule schedule{.orders = {.now = clock_now()},
                    .reads_sources = std::ranges::any_of(order, is_feed),
                    .shapes_only = &real};
  for (const Step* step : order) schedule.turns.push_back({.step = step, .thorough = thorough});
  return Runner(*db, ledger, project, schedule, silent).rehearse();
}

void refuse_mistaken_edits(const Project& project, const Order& order, const Standings& real) {
  const auto is_edited = [&](const Step* step) {
    const State* state = real.find(step->name.text);
    return state == nullptr || state->definition != step->definition;
  };
  if (std::ranges::none_of(order, is_edited)) return;
  StepNames costly;
  for (const Step* step : order) {
    if (shape_needs_download(*step, real.find(step->name.text))) costly.insert(step->name.text);
  }
  costly = with_downstream(project, costly);
  Order tried = order;
  std::erase_if(tried, [&](const Step* step) {
    return costly.contains(step->name.text) || (is_feed(step) && real.is_paused(step->name.text));
  });
  for (const Outcome& outcome : try_shapes(project, tried, real, false)) {
    if (outcome.error && outcome.error->fault() == Fault::Usage && is_edited(outcome.step)) {
      throw Error(*outcome.error);
    }
  }
}

/// To pass over a step that was asked for by name would look like success.
void refuse_paused(const Request& request, const Ledger& ledger) {
  for (const std::string& name : request.names) {
    if (!ledger.standings.is_paused(name)) continue;
    throw Error(Fault::Usage, name + " is paused", "Resume it first.");
  }
}

Schedule schedule_for(const Request& request, const Ledger& ledger) {
  return {.orders = {.now = ledger.run_time(request.now),
                     .allow_deletes = request.allow_deletes,
                     .list_differences = request.list_differences},
          .capture = request.capture,
          .reads_sources = true};
}

Order loading_order(const Project& project, const Request& request) {
  const Order order = reading_order(project, named_steps(project, request.names));
  const auto has_watermark = [](const Step* step) {
    return step->as<FeedSpec>() != nullptr && step->as<FeedSpec>()->watermark;
  };
  if ((request.capture.from || request.capture.to) && std::ranges::none_of(order, has_watermark)) {
    throw Error(Fault::Usage, "--from and --to need a feed with a watermark",
                "Name one, or use --full.");
  }
  return order;
}

Schedule loading_schedule(const Order& order, const Request& request, const Ledger& ledger) {
  Schedule schedule = schedule_for(request, ledger);
  for (const Step* step : order) {
    schedule.turns.push_back({.step = step, .thorough = request.capture.full && is_feed(step)});
  }
  return schedule;
}

/// Leaves out what only paused jobs ask for, and the feeds that the request spares.
Order still_wanted(Order order, const Project& project, const Request& request, Warehouse& db,
                   const States& states, Progress& progress) {
  if (request.names.empty()) return order;
  const Names names = without_paused_jobs(project, request.names, db, progress);
  const StepNames named = names.empty() ? StepNames{} : named_steps(project, names);
  const StepNames needed = with_upstream(project, named);
  std::erase_if(order, [&](const Step* step) {
    const std::string& name = step->name.text;
    return !needed.contains(name) || (request.named_feeds_only && is_feed(step) &&
                                      !named.contains(name) && states.find(name) != nullptr);
  });
  return order;
}

std::string command_for(const Project& project, const Request& request) {
  const Job* job = request.names.size() == 1 ? project.automation->job(request.names[0]) : nullptr;
  return job == nullptr ? "run" : "run " + job->name;
}

}  // namespace

Outcomes run(const Project& project, const Request& request, Progress& progress) {
  const Order order = loading_order(project, request);
  const auto refuse_mistakes = [&](const Standings& standings) {
    require_addresses(project, order, standings);
    refuse_mistaken_edits(project, order, standings);
  };
  // A mistake in a new project should not leave a warehouse behind, as opening a file would.
  const bool makes_file =
      project.warehouse.system == WarehouseSpec::System::DuckDb && !warehouse_exists(project);
  if (makes_file) refuse_mistakes({});
  const auto db = open_warehouse(project, Access::Write, progress);
  Ledger ledger(*db, project);
  if (!makes_file) refuse_mistakes(ledger.standings);
  const Order wanted = still_wanted(order, project, request, *db, ledger.standings, progress);
  if (wanted.empty()) return {};
  return Runner(*db, ledger, project, loading_schedule(wanted, request, ledger), progress)
      .perform(command_for(project, request));
}

Outcomes plan(const Project& project, const Request& request, Progress& progress) {
  const Order order = loading_order(project, request);
  auto db = open_warehouse(project, warehouse_exists(project) ? Access::Write : Access::Scratch,
                           progress);
  Ledger ledger(*db, project);
  require_addresses(project, order, ledger.standings);
  refuse_mistaken_edits(project, order, ledger.standings);
  return Runner(*db, ledger, project, loading_schedule(order, request, ledger), progress)
      .rehearse();
}

Outcomes rebuild(const Project& project, const Request& request, Progress& progress) {
  const StepNames rebuilt = with_downstream(project, named_steps(project, request.names));
  require_warehouse(project);
  const auto db = open_warehouse(project, Access::Write, progress);
  Ledger ledger(*db, project);
  Schedule schedule = schedule_for(request, ledger);
  schedule.reads_sources = false;
  Order order = reading_order(project, rebuilt);
  std::erase_if(order, is_feed);
  refuse_mistaken_edits(project, order, ledger.standings);
  for (const Step* step : order)
    schedule.turns.push_back({.step = step, .thorough = rebuilt.contains(step->name.text)});
  return Runner(*db, ledger, project, schedule, progress).perform("rebuild");
}

Outcomes verify(const Project& project, const Request& request, Progress& progress) {
  const StepNames judged = named_steps(project, request.names);
  const Order order = reading_order(project, judged);
  require_warehouse(project);
  const auto db = open_warehouse(project, Access::Write, progress);
  Ledger ledger(*db, project);
  refuse_paused(request, ledger);
  require_addresses(project, order, ledger.standings);
  Schedule schedule = schedule_for(request, ledger);
  schedule.orders.allow_deletes = schedule.orders.list_differences = true;
  // A feed is judged at once, in the same view of its source. The rest is judged after all has
  // caught up, so that mending one table cannot hide what is wrong with the next.
  std::vector<Turn> later;
  for (const Step* step : order) {
    schedule.turns.push_back({.step = step, .quiet = true});
    if (judged.contains(step->name.text)) {
      (is_feed(step) ? schedule.turns : later).push_back({.step = step, .thorough = true});
    }
  }
  schedule.turns.append_range(later);
  return Runner(*db, ledger, project, schedule, progress).rehearse();
}

Outcomes check(const Project& project, Progress& progress) {
  const Order order = reading_order(project, all_steps(project));
  require_addresses(project, order, {});
  return try_shapes(project, order, standings_of(project, progress), true);
}

void set_paused(const Project& project, const Names& names, bool paused, Progress& progress) {
  std::ignore = named_steps(project, names);
  const auto db = open_warehouse(project, Access::Write, progress);
  Ledger ledger(*db, project);
  Transaction transaction(*db);
  ledger.prepare();
  for (const std::string& name : names) {
    if (project.automation->job(name) != nullptr) {
      JobBook(*db).set_paused(name, paused);
    } else {
      ledger.set_paused(project.step(name), paused);
    }
  }
  transaction.commit();
}

}  // namespace tidemark
