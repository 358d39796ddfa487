#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace tidemark::serve {

struct Event {
  enum class Level : std::uint8_t { Info, Warning, Error };

  Level level = Level::Info;
  std::string kind;     ///< One word, for programs.
  std::string subject;  ///< A job or a feed, if any.
  std::string message;
};

/// Called from any thread.
using Log = std::function<void(const Event&)>;

}  // namespace tidemark::serve
