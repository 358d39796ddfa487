#include "serve/herald.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "serve/web/wording.h"

namespace tidemark::serve {

using Level = Event::Level;
using Turn = Duty::Turn;

Herald::Herald(std::shared_ptr<const Edition> edition, Log log)
    : edition_(std::move(edition)), log_(std::move(log)), courier_(edition_, log_) {}

void Herald::adopt(std::shared_ptr<const Edition> edition) {
  edition_ = std::move(edition);
  courier_.adopt(edition_);
}

void Herald::tell_of_look(const Duty& duty, Turn turn, const Findings& findings, Instant deadline) {
  const Job& job = duty.job();
  const std::string feed = job.wait.value_or(WaitSpec{}).feed;
  const std::string error = describe(findings.failures);
  if (!error.empty())
    log_({.level = Level::Warning, .kind = "look_failed", .subject = job.name, .message = error});

  if (turn == Turn::Waits) {
    const bool is_growing = !findings.sighting.unsettled.empty();
    log_({.kind = "waiting",
          .subject = job.name,
          .message = fmt::format("{} {}; looking again at {}",
                                 is_growing ? "a file may still be growing for" : "no new file for",
                                 feed, format_time(duty.due_at(), job.zone, ' '))});
  } else if (turn == Turn::Arrived) {
    log_({.kind = "arrived", .subject = job.name, .message = feed + " has a new file"});
  } else if (turn != Turn::Paused) {
    const Alert missed = missed_alert(edition_->project, job, feed, deadline, !error.empty());
    log_(
        {.level = Level::Error, .kind = "missed", .subject = job.name, .message = missed.headline});
    if (turn == Turn::Missed) courier_.post(missed, job.notify);
  }
}

void Herald::tell_of_load(const Duty& duty, Turn turn, const Findings& findings, Duration took) {
  const Job& job = duty.job();
  const std::string error = describe(findings.failures);
  if (turn == Turn::Retries) {
    log_({.level = Level::Warning,
          .kind = "retrying",
          .subject = job.name,
          .message = fmt::format("trying again at {}: {}",
                                 format_time(duty.due_at(), job.zone, ' '), error)});
  } else if (!error.empty()) {
    log_({.level = Level::Error, .kind = "failed", .subject = job.name, .message = error});
  } else if (turn != Turn::Paused) {
    const std::int64_t rows =
        std::ranges::fold_left(findings.changes | std::views::values, 0, std::plus{});
    log_({.kind = "done",
          .subject = job.name,
          .message = fmt::format("{} added, changed or deleted ({})", count_text(rows, "row"),
                                 length_text(took))});
  }
  if (turn == Turn::Failed) courier_.post(failed_alert(job, findings.failures), job.notify);
  if (turn == Turn::Recovered) courier_.post(recovered_alert(job), job.notify);
}

void Herald::tell_of_mending(const Job& job) {
  log_({.kind = "mended", .subject = job.name, .message = "another run has loaded its steps"});
  courier_.post(recovered_alert(job), job.notify);
}

}  // namespace tidemark::serve
