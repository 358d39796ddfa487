// What tidemark.yml says of running unattended.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "project/project.h"
#include "schedule/timetable.h"

namespace tidemark {

struct WaitSpec {
  std::string feed;
  Duration every{};
  Duration until{};
  bool until_is_time_of_day = false;

  /// When a wait that begins at `due` is given up.
  [[nodiscard]] Instant deadline(Instant due, const Zone& zone) const;
};

struct Job {
  std::string name;
  Names steps;           ///< Spelled as their own. What is upstream of them is not listed.
  std::string schedule;  ///< As written.
  std::optional<Timetable> timetable;
  Zone zone;
  std::optional<WaitSpec> wait;
  std::optional<Duration> timeout;
  std::int64_t retries = 0;
  Duration retry_delay = std::chrono::seconds{5};
  Names notify;  ///< URLs, which may hold secrets.

  [[nodiscard]] std::optional<Instant> next_after(Instant after) const {
    return timetable ? timetable->next_after(after) : std::nullopt;
  }
};

inline constexpr std::string_view kMailto = "mailto:";

struct MailSpec {
  std::string url;  ///< It may hold a password.
  std::string from;
  std::string ca_file;
};

struct Automation {
  std::vector<Job> jobs;
  MailSpec mail;
  /// Why an address is missing. Only the server minds.
  std::optional<Error> unset;

  /// The job with this name in any letter case, or null.
  [[nodiscard]] const Job* job(std::string_view name) const;
};

/// Whether it is a feed with `capture: push`.
bool takes_pushes(const Step& step);

/// The text of `folder`/tidemark.yml, for a server that watches it.
std::string read_project_file(const std::filesystem::path& folder);

}  // namespace tidemark
