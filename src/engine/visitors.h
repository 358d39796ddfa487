#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace tidemark {

/// Counts the sources that a run is connected to. Two may share a server that grants it few
/// connections, so one that is turned away can try again with the server to itself.
class Visitors {
 public:
  /// Lasts as long as a source's connections.
  class Pass {
   public:
    /// With `alone`, it waits until there is no other, and others wait for it.
    Pass(Visitors& visitors, bool alone);
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();

    /// Whether there has been another at any time since it was issued.
    [[nodiscard]] bool had_company() const;

   private:
    Visitors& visitors_;
    std::int64_t left_before_ = 0;
  };

  /// Nobody waits any longer, since passes may now be kept to the end.
  void abandon();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::int64_t present_ = 0;
  std::int64_t left_ = 0;
  bool is_reserved_ = false;
  bool is_abandoned_ = false;
};

}  // namespace tidemark
