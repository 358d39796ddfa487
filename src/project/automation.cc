#include "project/automation.h"

#include <fmt/format.h>

#include <algorithm>

#include "project/graph.h"
#include "project/read_step.h"

namespace tidemark {
namespace {

using namespace std::chrono;

std::optional<WrittenTime> read_time(const Yaml& entry, std::string_view key) {
  const auto word = entry.word(key);
  if (!word) return std::nullopt;
  auto time = parse_time(word->text);
  if (!time) {
    throw word->error(fmt::format("'{}' is not a time", word->text),
                      "Write it like 2025-03-01 or 2025-03-01 04:00.");
  }
  if (key == "end" && !word->text.contains(':')) time->time += days{1} - seconds{1};
  return time;
}

Timetable read_timetable(const Yaml& entry, const Word& schedule, const Zone& zone) {
  const auto start = read_time(entry, "start");
  const auto end = read_time(entry, "end");
  try {
    return {read_recurrence(schedule.text), zone, start,
            end.transform([&](const WrittenTime& time) { return time.instant(zone); })};
  } catch (const Error& error) {
    throw schedule.error(fmt::format("in the schedule of {}, {}", entry.key().text, error.what()));
  }
}

Duration read_length(const Yaml& entry, std::string_view key, Duration usual) {
  const Duration length = entry.duration(key).value_or(usual);
  if (length > Duration{0}) return length;
  throw entry.need(key).key().error(fmt::format("`{}` cannot be zero", key), "Give at least 1s.");
}

WaitSpec read_wait(const Yaml& entry, const Project& project, const Job& job) {
  entry.conform_to(Part::Wait);
  const Word name = entry.need("feed").word();
  const Step& feed = project.step(name);
  const auto* files = feed.as<FileFeedSpec>();
  if (files == nullptr || files->pushed)
    throw name.error(name.text + " is not a feed with `files`", "A job can only wait for a file.");
  if (!with_upstream(project, {job.steps.begin(), job.steps.end()}).contains(feed.name.text)) {
    throw name.error(fmt::format("{} waits for {}, but does not load it", job.name, name.text),
                     "Add it to `run`.");
  }
  WaitSpec wait{.feed = feed.name.text, .every = read_length(entry, "every", minutes{1})};
  const Word until = entry.word("until").value_or(Word{.text = "24h"});
  if (const auto length = parse_duration(until.text)) {
    wait.until = *length;
  } else if (const auto time = parse_time("1970-01-01 " + until.text); time && !time->offset) {
    wait.until = time->time.time_since_epoch();
    wait.until_is_time_of_day = true;
  } else {
    throw until.error(fmt::format("'{}' is not a deadline", until.text),
                      "Write a time of day such as \"08:00\", or a duration such as 4h.");
  }
  return wait;
}

bool is_mail_address(std::string_view text) {
  return std::ranges::count(text, '@') == 1 &&
         text.find_first_of(" \t\r\n<>,?") == std::string_view::npos;
}

class AutomationReader {
 public:
  AutomationReader(const Yaml& root, const Project& project) : root_(root), project_(project) {}

  Automation read() {
    if (const Yaml* mail = root_.find("mail")) read_mail(*mail);
    if (const Yaml* jobs = root_.find("jobs")) {
      for (const Yaml& entry : jobs->entries()) automation_.jobs.push_back(read_job(entry));
    }
    return std::move(automation_);
  }

 private:
  /// A value that often comes from the environment, which not every command is given.
  std::optional<Word> secret(const Yaml& value) {
    try {
      return value.word();
    } catch (const Error& error) {
      automation_.unset = error;
      return std::nullopt;
    }
  }

  void read_mail(const Yaml& entry) {
    entry.conform_to(Part::Mail);
    MailSpec& mail = automation_.mail;
    if (const auto url = secret(entry.need("url"))) {
      if (!url->text.starts_with("smtp://") && !url->text.starts_with("smtps://"))
        throw url->error("this is no mail server", "Write it like smtp://USER:PASSWORD@HOST:587.");
      mail.url = url->text;
    }
    if (const auto from = secret(entry.need("from"))) {
      if (!is_mail_address(from->text))
        throw from->error("`from` is not a mail address", "Write it like etl@example.com.");
      mail.from = from->text;
    }
    if (const auto file = entry.word("ca_file")) mail.ca_file = project_.folder / file->text;
  }

  Names read_addresses(const Yaml& list) {
    Names addresses;
    for (const Yaml& item : list.items()) {
      const auto address = secret(item);
      if (!address) continue;
      const std::string& url = address->text;
      const bool is_mail = url.starts_with(kMailto) && is_mail_address(url.substr(kMailto.size()));
      if (!is_mail && !url.starts_with("https://") && !url.starts_with("http://")) {
        throw address->error("an entry of `notify` is not an address",
                             "Write \"mailto:NAME@HOST\", or the URL of a webhook.");
      }
      if (is_mail && root_.find("mail") == nullptr) {
        throw address->error("there is no server to send mail through",
                             "Add `mail: {url: \"smtp://HOST:587\", from: NAME@HOST}`.");
      }
      addresses.push_back(url);
    }
    return addresses;
  }

  void require_own_name(const Word& name) const {
    const auto has_it = [&](const Step& step) { return same_name(step.name.text, name.text); };
    if (std::ranges::any_of(project_.steps, has_it) || automation_.job(name.text) != nullptr) {
      throw name.error(fmt::format("the name '{}' is used twice", name.text),
                       "Give the job a name that no step or other job has.");
    }
  }

  Job read_job(const Yaml& entry) {
    entry.conform_to(Part::Job);
    require_own_name(entry.key());
    Job job{.name = entry.key().text, .zone = read_zone(entry, project_.zone)};
    for (const Word& name : entry.words("run")) job.steps.push_back(project_.step(name).name.text);
    if (job.steps.empty()) job.steps.assign_range(all_steps(project_));
    if (const auto schedule = entry.word("schedule")) {
      job.schedule = schedule->text;
      job.timetable = read_timetable(entry, *schedule, job.zone);
    }
    if (const Yaml* wait = entry.find("wait_for")) {
      std::ignore = entry.need("schedule");
      job.wait = read_wait(*wait, project_, job);
    }
    if (entry.find("timeout") != nullptr) job.timeout = read_length(entry, "timeout", {});
    if (const auto retries = entry.word("retries")) {
      job.retries = parse_number(retries->text).value_or(-1);
      if (job.retries < 0) throw retries->error(fmt::format("'{}' is not a count", retries->text));
    }
    job.retry_delay = read_length(entry, "retry_delay", job.retry_delay);
    if (const Yaml* notify = entry.find("notify")) job.notify = read_addresses(*notify);
    return job;
  }

  const Yaml& root_;
  const Project& project_;
  Automation automation_;
};

}  // namespace

Instant WaitSpec::deadline(Instant due, const Zone& zone) const {
  if (!until_is_time_of_day) return due + until;
  const WallTime that_day = floor<days>(zone.wall_time(due)) + until;
  return zone.reaches(zone.reaches(that_day) > due ? that_day : that_day + days{1});
}

const Job* Automation::job(std::string_view name) const {
  const auto found =
      std::ranges::find_if(jobs, [&](const Job& job) { return same_name(job.name, name); });
  return found == jobs.end() ? nullptr : &*found;
}

bool takes_pushes(const Step& step) {
  const auto* feed = step.as<FileFeedSpec>();
  return feed != nullptr && feed->pushed;
}

std::shared_ptr<const Automation> read_automation(const Yaml& root, const Project& project) {
  return std::make_shared<const Automation>(AutomationReader(root, project).read());
}

}  // namespace tidemark
