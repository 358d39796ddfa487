#include "engine/setup.h"

#include <fmt/format.h>

#include <ranges>

#include "capture/recorded/subscription.h"
#include "engine/ledger.h"

namespace tidemark {
namespace {

Cell cell_of(std::optional<std::int64_t> number) { return number ? Cell::of(*number) : Cell{}; }

}  // namespace

std::size_t set_up_sources(const Project& project, const SetupRequest& request,
                           Progress& progress) {
  const Standings standings = standings_of(project, progress);
  std::size_t count = 0;
  for (const SourceSpec& spec : project.sources | std::views::values) {
    const Subscription subscription(project, spec, standings);
    // Any other may still have the objects of a feed that was removed.
    const bool is_concerned = !subscription.feeds().empty() || subscription.was_used();
    if (spec.holds_files() || (!is_concerned && spec.unset)) continue;
    std::unique_ptr<Source> source;
    try {
      source = connect(spec, request.apply ? Purpose::Writing : Purpose::Reading);
    } catch (const Error& error) {
      if (is_concerned || error.fault() == Fault::Interrupted) throw;
      progress.notice(split(error.what(), '\n').front() + "; it is passed over");
      continue;
    }
    const Names statements = subscription.installation(*source, request.wanted);
    if (!statements.empty()) request.show(fmt::format("-- For the source {:?}", spec.name.text));
    for (const std::string& statement : statements) {
      request.show(source->sql().scripted(statement));
      if (request.apply) source->execute(statement);
    }
    count += statements.size();
  }
  return count;
}

Report status_with_retention(const Project& project, Progress& progress) {
  Report report = status(project, progress);
  std::optional<Standings> standings;
  std::map<const Step*, Retained> retained;
  for (const SourceSpec& spec : project.sources | std::views::values) {
    if (Subscription(project, spec, Standings{}).feeds().empty()) continue;
    if (!standings) standings = standings_of(project, progress);
    try {
      retained.merge(Subscription(project, spec, *standings).retained());
    } catch (const Error& error) {
      if (error.fault() == Fault::Interrupted) throw;
      progress.notice(split(error.what(), '\n').front());
    }
  }
  report.columns.append_range(Names{"retained_bytes", "retained_rows"});
  for (const auto& [step, row] : std::views::zip(project.steps, report.rows)) {
    row.append_range(Row{cell_of(retained[&step].bytes), cell_of(retained[&step].rows)});
  }
  for (Row& row : report.rows) row.resize(report.columns.size());
  return report;
}

}  // namespace tidemark
