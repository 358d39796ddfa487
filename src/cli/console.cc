#include "cli/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <ranges>

#include "cli/printer.h"

namespace tidemark {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kClearLine = "\r\x1b[K";

/// Nothing is ever in colour. Those who say NO_COLOR are spared the other control sequences too.
bool takes_control_sequences() {
  const auto variable = [](const char* name) -> std::string_view {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
  };
  return isatty(STDERR_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

}  // namespace

void complain(const std::string& message) {
  Names lines = split(message, '\n');
  // libpq indents its hints with a tab.
  for (std::string& line : lines) line = printable(line.substr(line.starts_with('\t') ? 1 : 0));
  fmt::println(stderr, "{}", join(lines, "\n  "));
}

Console::Console() {
  if (takes_control_sequences())
    ticker_ = std::jthread([this](const std::stop_token& stop) { tick(stop); });
}

Console::~Console() {
  ticker_ = {};
  if (live_line_) std::ignore = write(STDERR_FILENO, kClearLine.begin(), kClearLine.size());
}

void Console::tick(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!never_.wait_for(lock, stop, 100ms, [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began_;
    if (steps_.empty() || elapsed < 200ms) continue;
    const std::int64_t rows = rows_;
    const auto rate = static_cast<std::int64_t>(static_cast<double>(rows) / elapsed.count());
    fmt::print(stderr, "{}{}: {}{:.1f} s", kClearLine,
               printable(join(steps_ | std::views::values | std::ranges::to<Names>())),
               rows == 0 ? ""
                         : fmt::format("{} rows, {} rows/s, ", fmt::group_digits(rows),
                                       fmt::group_digits(rate)),
               elapsed.count());
    live_line_ = true;
  }
}

void Console::say(const std::string& line) {
  if (std::exchange(live_line_, false)) fmt::print(stderr, "{}", kClearLine);
  if (!line.empty()) complain(line);
}

void Console::step_began(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  steps_[std::this_thread::get_id()] = name;
  if (steps_.size() > 1) return;  // Those that overlap are counted together.
  began_ = std::chrono::steady_clock::now();
  rows_ = 0;
}

void Console::notice(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  const auto step = steps_.find(std::this_thread::get_id());
  say(step == steps_.end() ? message : step->second + ": " + message);
}

void Console::step_ended(const std::string& summary, bool went_well) {
  const std::scoped_lock lock(mutex_);
  steps_.erase(std::this_thread::get_id());
  say(went_well && ticker_.joinable() ? "" : summary);
}

}  // namespace tidemark
