#include "serve/web/metrics.h"

#include <fmt/format.h>

#include "base/probed_clock.h"
#include "capture/files/inbox.h"
#include "serve/web/standing.h"

namespace tidemark::serve {
namespace {

double seconds_of(Duration duration) { return std::chrono::duration<double>(duration).count(); }

std::string label(std::string_view name, std::string_view value) {
  std::string escaped;
  for (const char letter : value) {
    if (letter == '\\' || letter == '"' || letter == '\n') escaped += '\\';
    escaped += letter == '\n' ? 'n' : letter;
  }
  return fmt::format("{}=\"{}\"", name, escaped);
}

/// Gauges may be set in any order. The format wants each one's samples together.
class Gauges {
 public:
  void set(std::string_view name, std::string_view help, const std::string& labels, auto value) {
    std::string& lines = lines_[name];
    if (lines.empty())
      lines = fmt::format("# HELP tidemark_{0} {1}\n# TYPE tidemark_{0} gauge\n", name, help);
    lines +=
        fmt::format("tidemark_{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}", +value);
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const auto& [name, lines] : lines_) text += lines;
    return text;
  }

 private:
  std::map<std::string_view, std::string> lines_;
};

void measure(const Project& project, const StepStanding& standing, Gauges& gauges) {
  const Step& step = *standing.step;
  const std::string labels = label("step", step.name.text) + "," + label("kind", step.kind);
  const auto copy = [&](std::string_view name, std::string_view column, std::string_view help) {
    const Cell cell = standing.status[column];
    if (!cell.null()) gauges.set(name, help, labels, cell.integer());
  };
  copy("step_rows", "rows", "Live rows.");
  copy("step_rejects", "rejects", "Rows that are listed as rejected.");
  copy("step_retained_bytes", "retained_bytes", "Log that the source keeps for this feed.");
  copy("step_retained_rows", "retained_rows", "Changes that the source keeps for this feed.");
  gauges.set("step_failed", "1 if its last run failed or was skipped.", labels,
             !standing.status["error"].null());
  gauges.set("step_paused", "1 if it is paused.", labels, standing.state == "paused");
  if (standing.loaded_at) {
    gauges.set("step_freshness_seconds", "Time since its last successful run.", labels,
               seconds_of(clock_now() - *standing.loaded_at));
  }
  if (takes_pushes(step)) {
    gauges.set("step_waiting_pushes", "Pushes that are accepted and not yet loaded.", labels,
               Inbox(project, step.name.text).waiting().size());
  }
}

void measure(const JobStanding& standing, Gauges& gauges) {
  const Duty& duty = *standing.duty;
  // Prometheus keeps the label `job` for itself.
  const std::string labels = label("name", duty.job().name);
  gauges.set("job_failed", "1 from a failure or a missed deadline until its recovery.", labels,
             duty.incident() != Incident::None);
  gauges.set("job_paused", "1 if it is paused.", labels, standing.state == "paused");
  gauges.set("job_waiting", "1 while it waits for a file.", labels, standing.state == "waiting");
  if (const auto next = duty.job().next_after(schedule_time())) {
    gauges.set("job_next_run_timestamp_seconds", "When it is next due.", labels,
               next->time_since_epoch() / std::chrono::seconds{1});
  }
}

}  // namespace

std::string metrics(const Situation& situation) {
  const Project& project = situation.edition->project;
  Gauges gauges;
  for (const Step& step : project.steps) measure(project, standing_of(situation, step), gauges);
  for (const Duty& duty : situation.duties) measure(standing_of(situation, duty), gauges);
  gauges.set("running", "1 while a job or a load is under way.", "",
             situation.activity.has_value());
  gauges.set("project_refused", "1 if the project file has a mistake, and an older one is in use.",
             "", !situation.refused_edit.empty());
  if (situation.surveyed_at) {
    gauges.set("survey_age_seconds", "Time since these figures were read from the warehouse.", "",
               seconds_of(clock_now() - *situation.surveyed_at));
  }
  return gauges.text();
}

}  // namespace tidemark::serve
