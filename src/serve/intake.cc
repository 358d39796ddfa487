#include "serve/intake.h"

#include <fmt/format.h>

#include <fstream>

#include "capture/files/pushed_body.h"

namespace tidemark::serve {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

const Step& pushed_feed(const Project& project, const std::string& name) {
  const Step& feed = project.step(name);
  if (!takes_pushes(feed))
    throw Refusal(404, name + " takes no pushed rows\nOnly a feed with `capture: push` does.");
  return feed;
}

/// By its Content-Type, or else by how it begins.
std::string extension_for(const std::string& content_type, std::string_view beginning) {
  const std::string type = fold_case(content_type);
  if (type.contains("csv")) return ".csv";
  if (type.contains("tab-separated")) return ".tsv";
  if (type.contains("parquet") || beginning.starts_with("PAR1")) return ".parquet";
  if (beginning.starts_with(kByteOrderMark)) beginning.remove_prefix(kByteOrderMark.size());
  beginning = trim(beginning);
  if (type.contains("json") || beginning.starts_with('{') || beginning.starts_with('['))
    return ".jsonl";
  return ".csv";
}

/// Returns its first bytes.
std::string save_body(const HttpRequest& request, const LocalFile& body) {
  constexpr std::size_t kBeginningBytes = 256;
  std::string beginning;
  std::ofstream file(body.path, std::ios::binary);
  request.read_body(kLargestBody, [&](std::string_view bytes) {
    beginning += bytes.substr(0, kBeginningBytes - beginning.size());
    file << bytes;
  });
  if (!file.flush()) throw Refusal(507, "there is no room for the body\nSend it again later.");
  if (beginning.empty()) throw Refusal(400, "the body is empty\nSend CSV, JSON Lines or Parquet.");
  return beginning;
}

}  // namespace

Intake::Intake(Scheduler& scheduler) : scheduler_(scheduler) {
  const auto edition = scheduler.edition();
  for (const Step& step : edition->project.steps) {
    if (takes_pushes(step) && tidy(edition->project, step.name.text))
      scheduler.request_intake(step.name.text);
  }
}

/// True if pushes are waiting.
bool Intake::tidy(const Project& project, const std::string& feed) {
  const Inbox inbox(project, feed);
  inbox.tidy();
  tidied_at_[feed] = clock_now();
  const std::vector<Push> waiting = inbox.waiting();
  // They keep their order even if the clock has been set back.
  if (!waiting.empty()) last_received_ = std::max(last_received_, waiting.back().received);
  return !waiting.empty();
}

bool Intake::store(const Project& project, const std::string& feed, Push push,
                   const LocalFile& body) {
  const std::scoped_lock lock(mutex_);
  if (clock_now() > tidied_at_[feed] + 24h) tidy(project, feed);
  const Inbox inbox(project, feed);
  if (const auto earlier = push.key.empty() ? std::nullopt : inbox.receipt(push.key)) {
    if (earlier->content == push.content) return false;
    throw Refusal(409, "that Idempotency-Key came with another body\nGive each body its own.");
  }
  push.received = last_received_ = std::max(clock_now(), last_received_ + 1us);
  try {
    inbox.add(push, body);
  } catch (const std::exception&) {
    tidied_at_.erase(feed);  // It may be there without its receipt.
    throw;
  }
  return true;
}

Receipt Intake::receive(const std::string& feed, const HttpRequest& request) {
  const auto edition = scheduler_.edition();
  const Project& project = edition->project;
  const Step& step = pushed_feed(project, feed);
  const LocalFile body = LocalFile::temporary();
  const std::string extension =
      extension_for(request.header("content-type"), save_body(request, body));
  PushCounts counts;
  try {
    counts = examine_push(project, step, body, extension);
  } catch (const Error& error) {
    if (error.fault() == Fault::Interrupted) throw;
    throw Refusal(422, error.what());
  }
  const std::string key = request.header("idempotency-key");
  const bool is_new = store(project, step.name.text,
                            {.key = key.empty() ? "" : fingerprint(key),
                             .content = body.content(),
                             .extension = extension},
                            body);
  scheduler_.request_intake(step.name.text);
  return {.rows = counts.rows, .rejected = counts.rejected, .is_repeat = !is_new};
}

}  // namespace tidemark::serve
