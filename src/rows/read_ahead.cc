#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <stop_token>
#include <thread>

#include "rows/row_stream.h"

namespace tidemark {
namespace {

class ReadAhead final : public RowStream {
 public:
  explicit ReadAhead(Stream rows)
      : rows_(std::move(rows)), reader_([this](const std::stop_token& stop) { fill(stop); }) {}

  [[nodiscard]] const Columns& columns() const override { return rows_->columns(); }

  Batch next() override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !ready_.empty() || ended_; });
    if (failure_) std::rethrow_exception(failure_);
    if (ready_.empty()) return nullptr;
    Batch batch = std::move(ready_.front());
    ready_.pop_front();
    changed_.notify_all();
    return batch;
  }

 private:
  static constexpr std::size_t kDepth = 4;

  void fill(const std::stop_token& stop) {
    std::exception_ptr failure;
    try {
      while (Batch batch = rows_->next()) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, stop, [&] { return ready_.size() < kDepth; });
        if (stop.stop_requested()) break;
        ready_.push_back(std::move(batch));
        changed_.notify_all();
      }
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    failure_ = std::move(failure);
    ended_ = true;
    changed_.notify_all();
  }

  Stream rows_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Batch> ready_;
  std::exception_ptr failure_;
  bool ended_ = false;
  std::jthread reader_;  // Last, so that it stops before the rest goes.
};

}  // namespace

Stream read_ahead(Stream rows) { return std::make_unique<ReadAhead>(std::move(rows)); }

}  // namespace tidemark
