#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "base/progress.h"

namespace tidemark {

/// Progress on standard error: a live line on a terminal, and a plain one for each step in a pipe.
class Console final : public Progress {
 public:
  Console();
  ~Console() override;

  void step_began(const std::string& name) override;
  void rows_read(std::int64_t count) override { rows_ += count; }
  void notice(const std::string& message) override;
  void step_ended(const std::string& summary, bool went_well) override;

 private:
  void tick(const std::stop_token& stop);
  void say(const std::string& line);

  std::mutex mutex_;
  std::condition_variable_any never_;
  std::map<std::thread::id, std::string> steps_;
  std::chrono::steady_clock::time_point began_;
  std::atomic<std::int64_t> rows_ = 0;
  bool live_line_ = false;
  std::jthread ticker_;
};

/// Writes a message to standard error; its later lines are indented.
void complain(const std::string& message);

}  // namespace tidemark
