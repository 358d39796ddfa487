// The probes of tidemark-probed, steered by the environment:
//   TIDEMARK_TRACE=FILE     append each probe's name and count
//   TIDEMARK_KILL_AT=N      die at the Nth probe around a write
//   TIDEMARK_PAUSE_AT=NAME  stop at the first probe of that name, until SIGCONT
//   TIDEMARK_CLOCK=FILE     the server's schedules go by the time that is written there
#include "base/probe.h"

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <string>
#include <utility>

#include "base/probed_clock.h"
#include "base/text.h"

namespace tidemark {
namespace {

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

void probe(std::string_view name, std::optional<std::int64_t> count) {
  static std::ofstream trace(setting("TIDEMARK_TRACE"), std::ios::app);
  static std::int64_t writes_left = parse_number(setting("TIDEMARK_KILL_AT")).value_or(0);
  static std::string pause_at = setting("TIDEMARK_PAUSE_AT");

  static std::mutex mutex;

  const std::scoped_lock lock(mutex);
  trace << name << (count ? " " + std::to_string(*count) : "") << '\n' << std::flush;
  if (name.starts_with("write.") && --writes_left == 0) std::ignore = std::raise(SIGKILL);
  if (name == pause_at) {
    pause_at.clear();
    std::ignore = std::raise(SIGSTOP);
  }
}

std::optional<Instant> probed_time() {
  std::string line;
  std::getline(std::ifstream(setting("TIDEMARK_CLOCK")), line);
  return parse_time(line).transform([](const WrittenTime& time) { return time.instant({}); });
}

}  // namespace tidemark
