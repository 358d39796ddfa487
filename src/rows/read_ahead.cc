#include <arrow/util/byte_size.h>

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
    bytes_ -= arrow::util::TotalBufferSize(*batch);
    changed_.notify_all();
    return batch;
  }

 private:
  static constexpr std::size_t kMostBatches = 4;
  static constexpr std::int64_t kMostBytes = 32 << 20;

  void fill(const std::stop_token& stop) {
    std::exception_ptr failure;
    try {
      while (Batch batch = rows_->next()) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, stop,
                      [&] { return ready_.size() < kMostBatches && bytes_ < kMostBytes; });
        if (stop.stop_requested()) break;
        bytes_ += arrow::util::TotalBufferSize(*batch);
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
  std::int64_t bytes_ = 0;
  std::exception_ptr failure_;
  bool ended_ = false;
  std::jthread reader_;  // Last, so that it stops before the rest goes.
};

class Abreast final : public RowStream {
 public:
  Abreast(Columns columns, std::size_t parts, std::size_t lanes, PartOpener open)
      : columns_(std::move(columns)), parts_(parts), lanes_(lanes), open_(std::move(open)) {}

  [[nodiscard]] const Columns& columns() const override { return columns_; }

  Batch next() override {
    while (true) {
      while (reading_.size() < lanes_ && started_ < parts_) start(started_++);
      if (reading_.empty()) return nullptr;
      if (Batch batch = reading_.front()->next()) return batch;
      reading_.pop_front();
    }
  }

 private:
  /// Opening may take as long as reading, so it too is left to the part's thread.
  void start(std::size_t part) {
    reading_.push_back(read_ahead(generated(columns_, [this, part, rows = Stream{}]() mutable {
      if (!rows) rows = open_(part, part % lanes_);
      return rows->next();
    })));
  }

  Columns columns_;
  std::size_t parts_;
  std::size_t lanes_;
  PartOpener open_;
  std::size_t started_ = 0;
  std::deque<Stream> reading_;  // Last, so that its threads stop before the rest goes.
};

}  // namespace

Stream read_ahead(Stream rows) { return std::make_unique<ReadAhead>(std::move(rows)); }

Stream read_abreast(const Columns& columns, std::size_t parts, std::size_t lanes, PartOpener open) {
  return std::make_unique<Abreast>(columns, parts, lanes, std::move(open));
}

}  // namespace tidemark
