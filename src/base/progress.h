#pragma once

#include <cstdint>
#include <string>

namespace tidemark {

/// Hears how a run is going. By default it does not listen. Steps may be under way on several
/// threads, and the current one is that of the calling thread.
class Progress {
 public:
  virtual ~Progress() = default;

  virtual void step_began(const std::string& /*name*/) {}
  /// May be called from any thread.
  virtual void rows_read(std::int64_t /*count*/) {}
  /// Something that the user should know about the current step.
  virtual void notice(const std::string& /*message*/) {}
  /// `summary` says in one line how it went.
  virtual void step_ended(const std::string& /*summary*/, bool /*went_well*/) {}
};

}  // namespace tidemark
