#include "serve/web/site.h"

#include <fmt/format.h>

#include "serve/web/assets.h"
#include "serve/web/metrics.h"
#include "serve/web/templates.h"
#include "serve/web/views.h"

namespace tidemark::serve {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kFeeds = "/feeds/";
constexpr std::int64_t kRejectsShown = 100;
constexpr std::int64_t kRejectsOffered = 100'000;

HttpResponse redirect(const std::string& location) {
  return {.status = 303, .headers = {{"Location", location}}};
}

HttpResponse json_response(int status, const Json& body) {
  return {.status = status, .type = "application/json", .body = text_of(body) + "\n"};
}

bool is_from_a_browser(const HttpRequest& request) {
  return request.header("accept").contains("text/html");
}

/// A spreadsheet would run a text that begins like a formula.
std::string spreadsheet_line(Row row) {
  for (Cell& cell : row) {
    const std::size_t first = cell.text.find_first_not_of(' ');
    if (cell.form == Cell::Form::Text && cell.text.find_first_of("=+-@\t\r\n") == first &&
        first != std::string::npos)
      cell.text.insert(0, "'");
  }
  // Always in quotes, since some spreadsheets also split a line at its semicolons.
  Names fields;
  for (const Cell& cell : row) fields.push_back(cell.null() ? "" : delimited(cell.text, '"'));
  return join(fields, ",") + "\r\n";
}

}  // namespace

Site::Site(Scheduler& scheduler, Gate gate, Log log)
    : scheduler_(scheduler), gate_(std::move(gate)), log_(std::move(log)) {}

HttpResponse Site::answer(const HttpRequest& request) {
  HttpResponse response;
  try {
    response = route(request);
  } catch (const Refusal& error) {
    response = refusal(request, error.status, error.what());
  } catch (const Error& error) {
    response = refusal(request, error.fault() == Fault::Usage ? 404 : 503, error.what());
  } catch (const std::exception& error) {
    log_({.level = Event::Level::Error, .kind = "request_failed", .message = error.what()});
    response = refusal(request, 500, "the server could not do that\nIts log says why.");
  }
  response.headers.merge(Fields{
      {"Content-Security-Policy",
       "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src "
       "'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "same-origin"},
      {"Cache-Control", "no-store"}});
  return response;
}

HttpResponse Site::route(const HttpRequest& request) {
  gate_.refuse_forgeries(request);
  if (request.path == "/sign-in") return sign_in(request);
  if (const Asset* asset = find_asset(request.path); asset != nullptr && !request.is_post)
    return {.type = std::string(asset->type), .body = std::string(asset->content)};
  if (!(request.is_post ? gate_.may_change(request) : gate_.may_read(request)))
    throw Refusal(401, "this needs the server's token\nSend it as `Authorization: Bearer TOKEN`.");
  return request.is_post ? post(request) : get(request);
}

HttpResponse Site::get(const HttpRequest& request) {
  if (request.path == "/") return page(request, "overview", overview(scheduler_.situation()));
  if (request.path == "/step") return step_page(request);
  if (request.path == "/rejects.csv") return rejects_file(request);
  if (request.path == "/healthz") return {.body = "ok\n"};
  if (request.path == "/metrics") {
    scheduler_.watch_retention();
    return {.type = "text/plain; version=0.0.4; charset=utf-8",
            .body = metrics(scheduler_.situation())};
  }
  throw Refusal(404, "there is no such page");
}

HttpResponse Site::post(const HttpRequest& request) {
  if (request.path.starts_with(kFeeds)) {
    const Receipt receipt = intake_.receive(request.path.substr(kFeeds.size()), request);
    return json_response(
        200,
        {{"rows", receipt.rows}, {"rejected", receipt.rejected}, {"repeated", receipt.is_repeat}});
  }
  const std::string name = request.parameter("name");
  if (request.path == "/run") {
    scheduler_.request_run(name);
  } else if (request.path == "/pause" || request.path == "/resume") {
    scheduler_.request_pause(name, request.path == "/pause");
  } else {
    throw Refusal(404, "there is no such action");
  }
  log_({.kind = "requested",
        .subject = name,
        .message = fmt::format("{} asked to {}", request.peer, request.path.substr(1))});
  if (!is_from_a_browser(request))
    return json_response(202, {{"requested", request.path.substr(1)}});
  return redirect(request.parameter("from") == "step" ? step_link(name) : "/");
}

HttpResponse Site::sign_in(const HttpRequest& request) {
  if (!request.is_post) return page(request, "sign-in", {{"wrong", false}});
  std::string form;
  request.read_body(4096, [&](std::string_view bytes) { form += bytes; });
  const auto cookie = gate_.sign_in(request, url_decoded(form.substr(form.find('=') + 1)));
  HttpResponse response = cookie ? redirect("/") : page(request, "sign-in", {{"wrong", true}});
  if (cookie) {
    response.headers["Set-Cookie"] = *cookie;
  } else {
    response.status = 401;
  }
  return response;
}

/// These go past the scheduler, since a warehouse on a server can be read during a load.
Findings Site::inspect(Errand errand, const Edition& edition, Duration patience) {
  if (!inspections_.try_acquire_for(patience)) return {.failures = {{.fault = Fault::Interrupted}}};
  errand.task = Errand::Task::Inspect;
  Progress silent;
  Findings findings = send(errand, edition, silent, patience);
  inspections_.release();
  return findings;
}

HttpResponse Site::step_page(const HttpRequest& request) {
  const Situation situation = scheduler_.situation();
  const Step& step = situation.edition->project.step(request.parameter("name"));
  Errand errand{.subject = step.name.text, .most = kRejectsShown};
  for (int part = 0; request.parameters.contains(fmt::format("key{}", part)); ++part)
    errand.names.push_back(request.parameter(fmt::format("key{}", part)));
  const bool has_run = !situation.survey.runs.rows.empty() || !situation.surveyed_at;
  const Findings findings = has_run ? inspect(errand, *situation.edition, 3s) : Findings{};
  return page(request, "step", step_view(situation, step, errand.names, findings));
}

HttpResponse Site::rejects_file(const HttpRequest& request) {
  const auto edition = scheduler_.edition();
  const Step& step = edition->project.step(request.parameter("name"));
  const Findings findings =
      inspect({.subject = step.name.text, .most = kRejectsOffered}, *edition, 30s);
  if (!findings.failures.empty())
    throw Refusal(503, "the warehouse cannot be read just now\nTry again after the run.");
  std::string text = "\uFEFF" + join(findings.rejects.columns, ",") + "\r\n";
  for (const Row& row : findings.rejects.rows) text += spreadsheet_line(row);
  return {.type = "text/csv; charset=utf-8",
          .body = text,
          .headers = {{"Content-Disposition", "attachment; filename=rejects.csv"}}};
}

HttpResponse Site::refusal(const HttpRequest& request, int status, const std::string& message) {
  HttpResponse response = json_response(status, {{"error", message}});
  if (is_from_a_browser(request)) {
    response = status == 401 ? page(request, "sign-in", {{"wrong", false}})
                             : page(request, "refusal", {{"message", message}});
  }
  response.status = status;
  if (status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  return response;
}

HttpResponse Site::page(const HttpRequest& request, const std::string& name, Json view) const {
  view["signed_in"] = gate_.may_change(request);
  view["project"] =
      gate_.may_read(request) ? scheduler_.edition()->project.folder.filename().string() : "";
  return {.type = "text/html; charset=utf-8", .body = render(name, view)};
}

}  // namespace tidemark::serve
