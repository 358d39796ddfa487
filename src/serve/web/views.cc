#include "serve/web/views.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "base/probed_clock.h"
#include "project/graph.h"
#include "serve/web/flow.h"
#include "serve/web/http.h"
#include "serve/web/standing.h"
#include "serve/web/wording.h"

namespace tidemark::serve {
namespace {

Json figure(const Cell& count) { return count.null() ? Json{} : Json(count_text(count.integer())); }

/// Times to the second, and without the offset: they are in the project's zone.
std::string position_text(const Cell& position) {
  static const std::regex kTime(R"((\d\d:\d\d:\d\d)[-+.:\d]*)");
  return std::regex_replace(position.text, kTime, "$1");
}

/// Of `steps`, the one whose last load is longest ago, or that has had none.
std::string stalest_of(const WarehouseSurvey& survey, const StepNames& steps) {
  const auto last_load = [&](const std::string& step) { return survey.last_load(step); };
  return steps.empty() ? "" : std::ranges::min(steps, {}, last_load);
}

Json loaded_text(const WarehouseSurvey& survey, const std::string& step) {
  const Instant at = survey.last_load(step);
  return at == kBeginning ? Json{} : Json(distance_text(at, clock_now()));
}

Json step_row(const StepStanding& standing, const Zone& zone) {
  const std::string& name = standing.step->name.text;
  const Cell rejects = standing.status["rejects"];
  const std::string error = standing.status["error"].text;
  Json row{{"name", name},
           {"link", step_link(name)},
           {"query", "name=" + url_encoded(name)},
           {"kind", standing.step->kind},
           {"state", standing.state},
           {"loaded", nullptr},
           {"loaded_at", nullptr},
           {"position", position_text(standing.status["position"])},
           {"rows", figure(standing.status["rows"])},
           {"rejects", rejects.integer() > 0 ? figure(rejects) : Json{}},
           {"error", if_any(error)},
           {"error_line", if_any(shortened(error.substr(0, error.find('\n')), 160))}};
  if (standing.loaded_at) {
    row["loaded"] = distance_text(*standing.loaded_at, clock_now());
    row["loaded_at"] = moment_text(*standing.loaded_at, zone);
  }
  return row;
}

Json job_row(const JobStanding& standing, const WarehouseSurvey& survey) {
  constexpr std::size_t kComingRuns = 3;
  const Duty& duty = *standing.duty;
  const Job& job = duty.job();
  const Instant now = schedule_time();
  Json coming = Json::array();
  for (auto due = job.next_after(now); due && coming.size() < kComingRuns;
       due = job.next_after(*due)) {
    coming.push_back({{"at", moment_text(*due, job.zone)}, {"distance", distance_text(*due, now)}});
  }
  const std::string stalest = stalest_of(survey, {job.steps.begin(), job.steps.end()});
  std::string detail;
  if (duty.incident() == Incident::Missed && job.wait)
    detail = "No new file came for " + job.wait->feed;
  if (duty.is_retrying())
    detail = "Trying again " + distance_text(std::max(duty.due_at(), now), now);
  if (const auto deadline = duty.deadline(); deadline && job.wait) {
    detail =
        fmt::format("Waiting for {} until {}", job.wait->feed, moment_text(*deadline, job.zone));
  }
  return {{"name", job.name},         {"query", "name=" + url_encoded(job.name)},
          {"state", standing.state},  {"schedule", if_any(job.schedule)},
          {"zone", job.zone.name()},  {"coming", coming},
          {"detail", if_any(detail)}, {"loaded", loaded_text(survey, stalest)}};
}

/// Where a feed's rows come from: a name and a kind. No name for any other step.
std::pair<std::string, std::string> origin_of(const Step& step) {
  if (const auto* feed = step.as<FeedSpec>()) return {feed->source.text, "database"};
  const auto* feed = step.as<FileFeedSpec>();
  if (feed == nullptr) return {};
  if (feed->pushed) return {"POST /feeds", "pushed rows"};
  return {feed->source ? feed->source->text : "project folder", "files"};
}

Json box_of(const Json& step, const Situation& situation) {
  std::string note = step["rows"].is_null() ? "" : step["rows"].get<std::string>();
  if (!note.empty()) note += note == "1" ? " row" : " rows";
  std::string state = step["state"];
  if (state == "ok" && !step["rejects"].is_null()) {
    state = "rejects";
    note = step["rejects"].get<std::string>() + " rejected";
  } else if (state == "running" && situation.activity && situation.activity->rows > 0) {
    note = count_text(situation.activity->rows) + " read";
  } else if (state != "ok") {
    note = state;
  }
  return {{"name", step["name"]},
          {"link", step["link"]},
          {"kind", step["kind"]},
          {"state", state},
          {"note", note}};
}

Json flow_view(const Situation& situation, const Json& steps) {
  const Project& project = situation.edition->project;
  Json boxes = Json::array();
  std::vector<std::vector<std::size_t>> inputs(steps.size());
  std::map<std::pair<std::string, std::string>, std::size_t> origins;
  for (const Json& step : steps) boxes.push_back(box_of(step, situation));
  for (std::size_t box = 0; box < project.steps.size(); ++box) {
    for (const std::string& input : project.steps[box].inputs)
      inputs[box].push_back(&project.step(input) - project.steps.data());
    const auto [name, kind] = origin_of(project.steps[box]);
    if (name.empty()) continue;
    const auto [origin, is_new] = origins.try_emplace({name, kind}, boxes.size());
    inputs[box].push_back(origin->second);
    if (!is_new) continue;
    inputs.emplace_back();
    boxes.push_back(
        {{"name", name}, {"link", nullptr}, {"kind", kind}, {"state", "origin"}, {"note", ""}});
  }
  const Flow flow(inputs);
  for (std::size_t box = 0; box < boxes.size(); ++box) {
    boxes[box].update({{"x", flow.boxes[box].x},
                       {"y", flow.boxes[box].y},
                       {"label", shortened(boxes[box]["name"].get<std::string>(), 20)}});
  }
  Json edges = Json::array();
  for (const Flow::Edge& edge : flow.edges)
    edges.push_back({{"path", edge.path}, {"state", boxes[edge.to]["state"]}});
  return {{"width", flow.width},
          {"height", flow.height},
          {"box_width", Flow::kBoxWidth},
          {"box_height", Flow::kBoxHeight},
          {"boxes", boxes},
          {"edges", edges}};
}

Names named_in(const Json& rows, const Names& states) {
  Names names;
  for (const Json& row : rows) {
    if (contains(states, row["state"].get<std::string>())) names.push_back(row["name"]);
  }
  return names;
}

/// Why anything has failed. What merely follows from that is left to the list of steps.
Json causes_view(const Situation& situation, const Json& steps) {
  std::vector<Failure> failures;
  for (const Json& step : steps) {
    if (step["state"] == "failed" && !step["error"].is_null())
      failures.push_back({.step = step["name"], .message = step["error"]});
  }
  failures.append_range(situation.failures);
  return if_any(describe(failures));
}

/// The one sentence that says whether the data can be trusted.
Json verdict_view(const Situation& situation, const Json& steps, const Json& jobs) {
  const auto verdict = [](const char* state, const std::string& text) {
    return Json{{"state", state}, {"text", shortened(text, 100)}};
  };
  const auto named = [&](const Names& states) {
    return join(named_in(steps, states) + named_in(jobs, states));
  };
  std::int64_t rejects = 0;
  for (const Row& row : situation.survey.steps.rows)
    rejects += Record(situation.survey.steps, row)["rejects"].integer();

  if (!situation.surveyed_at) return verdict("unknown", "The warehouse has not been read yet");
  Names failed = named_in(steps, {"failed"});
  // A job is named only where none of its steps can be blamed.
  if (failed.empty()) failed = named_in(jobs, {"failed", "retrying"});
  for (const Failure& failure : situation.failures) {
    if (!contains(failed, failure.step)) failed.push_back(failure.step);
  }
  if (!failed.empty()) return verdict("failed", "Failed: " + join(failed));
  if (const auto names = named({"missed"}); !names.empty())
    return verdict("failed", "Missed the deadline: " + names);
  if (const auto names = named({"skipped", "paused"}); !names.empty())
    return verdict("paused", "Held back: " + names);
  if (const auto names = named({"new", "unknown"}); !names.empty())
    return verdict("new", "Not loaded yet: " + names);
  if (rejects > 0)
    return verdict("rejects", "Loaded, except for " + count_text(rejects, "rejected row"));
  return verdict("ok", "Everything has loaded");
}

Json activity_view(const std::optional<Activity>& activity) {
  if (!activity) return {};
  return fmt::format("Under way for {}: {}{}",
                     length_text(ceil<std::chrono::seconds>(clock_now() - activity->since)),
                     activity->job, activity->step.empty() ? "" : ", at " + activity->step);
}

}  // namespace

std::string step_link(const std::string& name) { return "/step?name=" + url_encoded(name); }

Json overview(const Situation& situation) {
  const Project& project = situation.edition->project;
  Json steps = Json::array();
  Json jobs = Json::array();
  for (const Step& step : project.steps)
    steps.push_back(step_row(standing_of(situation, step), project.zone));
  for (const Duty& duty : situation.duties)
    jobs.push_back(job_row(standing_of(situation, duty), situation.survey));
  const std::string stalest = stalest_of(situation.survey, all_steps(project));
  return {{"verdict", verdict_view(situation, steps, jobs)},
          {"stalest", {{"name", stalest}, {"loaded", loaded_text(situation.survey, stalest)}}},
          {"causes", causes_view(situation, steps)},
          {"activity", activity_view(situation.activity)},
          {"refused_edit", if_any(situation.refused_edit)},
          {"trouble", if_any(situation.trouble)},
          {"flow", flow_view(situation, steps)},
          {"jobs", jobs},
          {"steps", steps},
          {"runs", runs_view(situation.survey.runs, project.zone)}};
}

Json step_view(const Situation& situation, const Step& step, const Names& key,
               const Findings& findings) {
  const Zone& zone = situation.edition->project.zone;
  Json view{{"step", step_row(standing_of(situation, step), zone)},
            {"inputs", Json::array()},
            {"key", Json::array()},
            {"rejects", Json::array()},
            {"runs", runs_view(findings.runs, zone)},
            {"history", history_view(findings.history, step, zone)},
            {"busy", false},
            {"problem", nullptr}};
  for (const std::string& input : step.inputs)
    view["inputs"].push_back({{"name", input}, {"link", step_link(input)}});
  if (const auto known = situation.survey.keys.find(step.name.text);
      known != situation.survey.keys.end()) {
    for (std::size_t part = 0; part < known->second.size(); ++part)
      view["key"].push_back(
          {{"column", known->second[part]}, {"value", part < key.size() ? key[part] : ""}});
  }
  for (const Row& row : findings.rejects.rows) {
    const Record reject(findings.rejects, row);
    view["rejects"].push_back({{"file", reject["file"].text},
                               {"line", reject["line"].text},
                               {"reason", reject["reason"].text},
                               {"row", shortened(reject["row"].text, 1000)}});
  }
  for (const Failure& failure : findings.failures) {
    view["busy"] = failure.fault == Fault::Interrupted;
    view["problem"] = failure.message;
  }
  return view;
}

}  // namespace tidemark::serve
