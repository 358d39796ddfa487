#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/turns.h"

namespace tidemark {

/// Hands turns out to the threads that take them. A turn waits for the earlier ones whose step it
/// reads or is read by, and a feed for the earlier feeds of its source. So the result is that of
/// taking them one by one.
class Agenda {
 public:
  Agenda(const Project& project, const std::vector<Turn>& turns);

  /// No more turns than these can ever be under way at once.
  [[nodiscard]] std::size_t width() const { return width_; }

  /// Waits until a turn may begin, and gives the first such. Nothing once there are no more.
  std::optional<std::size_t> take();
  void finish(std::size_t turn);
  /// Hands out no more.
  void abandon();

 private:
  enum class Stage : std::uint8_t { Waiting, Taken, Finished };

  std::vector<std::vector<std::size_t>> awaited_;
  std::size_t width_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Stage> stages_;
  bool is_abandoned_ = false;
};

}  // namespace tidemark
