#include "rows/instants.h"

#include <arrow/array/array_primitive.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <unordered_map>

#include "rows/arrow_support.h"

namespace tidemark {
namespace {

using std::chrono::days;

/// Zone::instant(), which is slow, asked once a day unless the clocks change on that day.
class Clock {
 public:
  explicit Clock(Zone zone) : zone_(std::move(zone)) {}

  Instant instant(WallTime time) {
    if (time < day_ || time >= day_ + days{1}) turn_to(std::chrono::floor<days>(time));
    return instant_at(micros(time)) - (offset_ ? *offset_ : offset_at(time));
  }

 private:
  [[nodiscard]] Duration offset_at(WallTime time) const {
    return Duration{micros(time) - micros(zone_.instant(time))};
  }

  void turn_to(WallTime day) {
    const auto [known, is_new] = offsets_.try_emplace(micros(day));
    if (is_new && offset_at(day) == offset_at(day + days{1})) known->second = offset_at(day);
    day_ = day;
    offset_ = known->second;
  }

  Zone zone_;
  std::unordered_map<std::int64_t, std::optional<Duration>> offsets_;
  WallTime day_ = WallTime::min();
  std::optional<Duration> offset_;
};

}  // namespace

Stream with_instants(Stream rows, const Column& column, const std::string& name, Instant first,
                     Instant last) {
  const Type type{.kind = Kind::TimestampTz};
  const auto index =
      static_cast<int>(find_column(rows->columns(), column.name) - rows->columns().data());
  Clock clock(column.type == type ? Zone{} : Zone::named(column.zone).value_or(Zone{}));
  Columns columns = rows->columns() + Columns{{.name = name, .type = type}};
  return generated(std::move(columns), [=, rows = std::move(rows)] mutable {
    Batch batch = rows->next();
    if (!batch) return batch;
    const auto& times = dynamic_cast<const arrow::TimestampArray&>(*batch->column(index));
    const std::shared_ptr<arrow::Buffer> buffer = must(arrow::AllocateBuffer(times.length() * 8));
    auto instant = buffer->mutable_span_as<std::int64_t>().begin();
    for (const std::optional<std::int64_t> time : times) {
      // No zone is a day away, and none knows what to make of infinity.
      const WallTime near = wall_time_at(
          std::clamp(time.value_or(INT64_MAX), micros(first - days{1}), micros(last + days{1})));
      *instant++ = micros(std::clamp(clock.instant(near), first, last));
    }
    return must(batch->AddColumn(
        batch->num_columns(), name,
        std::make_shared<arrow::TimestampArray>(arrow::timestamp(arrow::TimeUnit::MICRO, "UTC"),
                                                times.length(), buffer)));
  });
}

}  // namespace tidemark
