#include <gtest/gtest.h>

#include <array>
#include <atomic>

#include "rows/batch_builder.h"

namespace tidemark {
namespace {

/// Batches of one row each, counting from 0. It fails at `fails_at`.
class Counter final : public RowStream {
 public:
  Counter(std::int64_t end, std::int64_t fails_at, std::atomic<std::int64_t>& made)
      : end_(end), fails_at_(fails_at), made_(made) {}

  [[nodiscard]] const Columns& columns() const override { return columns_; }

  Batch next() override {
    if (made_ == fails_at_) throw Error(Fault::Source, "lost");
    if (made_ == end_) return nullptr;
    append<arrow::Int64Builder>(builder_.column(0), made_++);
    builder_.end_row(8);
    return builder_.finish();
  }

 private:
  Columns columns_{{.name = "n", .type = {.kind = Kind::BigInt}}};
  BatchBuilder builder_{columns_};
  std::int64_t end_;
  std::int64_t fails_at_;
  std::atomic<std::int64_t>& made_;
};

TEST(ReadAhead, DeliversEveryBatchInOrder) {
  std::atomic<std::int64_t> made = 0;
  const auto rows =
      read_integers(*numbered(read_ahead(std::make_unique<Counter>(500, -1, made)), "seq", 0));
  ASSERT_EQ(rows.size(), 500U);
  for (const auto& row : rows) EXPECT_EQ(row[0], row[1]);
}

TEST(ReadAhead, PassesOnAFailureInsteadOfAnEnd) {
  std::atomic<std::int64_t> made = 0;
  const Stream rows = read_ahead(std::make_unique<Counter>(500, 100, made));
  EXPECT_THROW(read_integers(*rows), Error);
}

TEST(ReadAhead, StaysAFewBatchesAheadAndStopsWhenDropped) {
  std::atomic<std::int64_t> made = 0;
  {
    const Stream rows = read_ahead(std::make_unique<Counter>(-1, -1, made));
    for (int i = 0; i < 50; ++i) ASSERT_NE(rows->next(), nullptr);
  }
  EXPECT_LE(made, 56);
}

TEST(ReadAhead, KeepsPartsInOrderAndEachLaneToOnePart) {
  constexpr std::size_t kParts = 20;
  std::array<std::atomic<std::int64_t>, 3> made{};
  const auto open = [&](std::size_t part, std::size_t lane) -> Stream {
    const auto first = static_cast<std::int64_t>(part) * 10;
    // The lane's last part must have been read to its end.
    EXPECT_EQ(made.at(lane).exchange(first), part < made.size() ? 0 : first - 20);
    return std::make_unique<Counter>(first + 10, -1, made.at(lane));
  };
  const Columns columns{{.name = "n", .type = {.kind = Kind::BigInt}}};
  const auto rows =
      read_integers(*numbered(read_abreast(columns, kParts, made.size(), open), "seq", 0));
  ASSERT_EQ(rows.size(), kParts * 10);
  for (const auto& row : rows) EXPECT_EQ(row[0], row[1]);
}

}  // namespace
}  // namespace tidemark
