// An errand goes to the child as a line of JSON, then the project's text and a zero byte. The child
// answers with lines of `[kind, value]`: its progress, and last its findings.
#include <fmt/format.h>

#include <iostream>
#include <iterator>
#include <mutex>

#include "serve/child.h"
#include "serve/errand.h"
#include "serve/json.h"

namespace tidemark {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cell, form, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, columns, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobEntry, paused, memo)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WarehouseSurvey, steps, loaded_at, paused, files, keys, runs,
                                   jobs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sighting, paused, has_news, loaded, unsettled, settles_in)

namespace serve {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Errand, pauses, memos, task, names, subject, seen_unsettled,
                                   most, surveys, asks_sources)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, step, fault, message)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Findings, noted, failures, paused, changes, sighting, runs,
                                   rejects, history, survey)

namespace {

class Reporter final : public Progress {
 public:
  void step_began(const std::string& name) override { say("step", step_ = name); }
  void rows_read(std::int64_t count) override { say("rows", count); }
  void notice(const std::string& message) override { say("notice", Json::array({step_, message})); }

  void say(std::string_view kind, const Json& value) {
    const std::scoped_lock lock(mutex_);
    std::cout << text_of(Json::array({kind, value})) << '\n' << std::flush;
  }

 private:
  static inline thread_local std::string step_;
  std::mutex mutex_;
};

}  // namespace

Findings send(const Errand& errand, const Edition& edition, Progress& progress,
              std::optional<Duration> patience) {
  std::optional<Findings> findings;
  const auto hear = [&](std::string_view line) {
    const Json said = Json::parse(line, nullptr, false);
    if (!said.is_array()) return;  // A database driver's chatter.
    if (said.at(0) == "step") progress.step_began(said.at(1));
    if (said.at(0) == "rows") progress.rows_read(said.at(1));
    if (said.at(0) == "notice") {
      progress.step_began(said.at(1).at(0));  // Another may have begun beside it.
      progress.notice(said.at(1).at(1));
    }
    if (said.at(0) == "findings") findings = said.at(1).get<Findings>();
  };
  const auto began = std::chrono::steady_clock::now();
  std::string problem;
  try {
    problem = "the process at work ended with " +
              run_child({"-C", edition.project.folder, std::string(kErrandCommand)},
                        text_of(errand) + "\n" + edition.text + '\0', patience, hear);
  } catch (const std::exception& error) {
    problem = error.what();
  }
  if (!findings) findings = {.failures = {{.fault = Fault::Interrupted, .message = problem}}};
  findings->at = clock_now();
  const bool is_overdue = patience && std::chrono::steady_clock::now() > began + *patience;
  for (Failure& failure : findings->failures) {
    if (is_overdue && failure.fault == Fault::Interrupted)
      failure.message = "it was ended, since it ran past its `timeout`";
  }
  return *std::move(findings);
}

void run_errand(const std::filesystem::path& folder) {
  end_with_parent();
  std::string line;
  std::getline(std::cin, line);
  std::string text(std::istreambuf_iterator<char>(std::cin), {});
  if (!text.ends_with('\0')) return;  // The server died while it spoke.
  text.pop_back();
  const Edition edition(std::move(text), folder);
  Reporter reporter;
  reporter.say("findings", carry_out(Json::parse(line), edition.project, reporter));
}

}  // namespace serve
}  // namespace tidemark
