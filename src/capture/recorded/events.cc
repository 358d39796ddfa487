#include "capture/recorded/events.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/interrupt.h"
#include "capture/recorded/images.h"
#include "capture/recorded/sieve.h"
#include "model/replay.h"
#include "rows/batch_builder.h"

namespace tidemark {
namespace {

std::vector<Images::Aliases> aliases_of(const Selection& selection) {
  std::vector<Images::Aliases> aliases;
  for (const auto& [index, column] : std::views::enumerate(selection.columns())) {
    // A renamed column was recorded under the feed's name until it was renamed.
    aliases.push_back({selection.source_column(index).name, column.name});
  }
  return aliases;
}

class EventStream final : public RowStream {
 public:
  EventStream(const Feed& feed, Recording& recording, const Spelling& spelling, Events& tally)
      : recording_(recording),
        spelling_(spelling),
        tally_(tally),
        values_(feed.selection.columns()),
        columns_(values_ + event_columns()),
        verdicts_(sieve(feed, recording, spelling)),
        images_(recording, aliases_of(feed.selection)),
        builder_(columns_) {
    for (std::size_t index = 0; index < values_.size(); ++index) {
      const std::string& name = values_[index].name;
      if (contains(feed.selection.key(), name)) key_.push_back(index);
      is_filled_.push_back(!contains(feed.store.unfilled(), name));
      if (is_filled_.back()) filled_.push_back(index);
    }
  }

  [[nodiscard]] const Columns& columns() const override { return columns_; }

  Batch next() override {
    throw_if_interrupted();
    while (!builder_.full() && images_.next()) take_entry();
    return builder_.finish();
  }

 private:
  enum Sign : std::int8_t { kWent = -1, kTruncation = 0, kCame = 1 };

  void take_entry() {
    const SpelledRow* before = sieved(images_.before());
    const SpelledRow* after = sieved(images_.after());
    if (images_.is_truncation()) {
      ++era_;
      tally_ = {.truncates = true, .removes = true};
      return add(kTruncation, SpelledRow(values_.size(), kNullValue), {}, {});
    }
    if (lacks(after, filled_) || lacks(before, key_.empty() ? filled_ : key_)) return;
    if (has_null_key(before)) before = nullptr;
    if (has_null_key(after)) {
      recording_.note_gap("a row had no key");
      after = nullptr;
    }
    const auto old_print = print(before);
    const auto new_print = print(after);
    if (old_print == new_print) return;
    if (before != nullptr && after != nullptr && share_key(*before, *after)) {
      return add(kCame, *after, new_print, old_print);
    }
    if (before != nullptr) add(kWent, *before, old_print, {});
    if (after != nullptr) add(kCame, *after, new_print, {});
    tally_.removes |= before != nullptr;
    tally_.growth += (after != nullptr ? 1 : 0) - (before != nullptr ? 1 : 0);
  }

  const SpelledRow* sieved(const SpelledRow* row) {
    return verdicts_.empty() || verdicts_[judged_++] ? row : nullptr;
  }

  bool lacks(const SpelledRow* row, const std::vector<std::size_t>& needed) {
    if (row == nullptr) return false;
    const auto unknown = std::ranges::find(needed, Spelled::Form::Unknown,
                                           [&](std::size_t index) { return (*row)[index].form; });
    if (unknown == needed.end()) return false;
    recording_.note_gap(fmt::format("its column '{}' was not recorded", values_[*unknown].name));
    return true;
  }

  [[nodiscard]] bool has_null_key(const SpelledRow* row) const {
    return row != nullptr && std::ranges::any_of(key_, [&](std::size_t index) {
             return (*row)[index].form == Spelled::Form::Null;
           });
  }

  [[nodiscard]] bool share_key(const SpelledRow& left, const SpelledRow& right) const {
    return !key_.empty() && std::ranges::all_of(key_, [&](std::size_t index) {
      return left[index].text == right[index].text;
    });
  }

  [[nodiscard]] std::optional<std::int64_t> print(const SpelledRow* row) const {
    if (row == nullptr) return std::nullopt;
    std::uint64_t hash = 0;
    for (const std::size_t index : filled_) {
      const auto& [form, text] = (*row)[index];
      hash = (std::rotl(hash, 23) * 0x9e3779b97f4a7c15) + std::hash<std::string_view>{}(text) +
             std::to_underlying(form);
    }
    return static_cast<std::int64_t>(hash);
  }

  void add(Sign sign, const SpelledRow& row, std::optional<std::int64_t> its_print,
           std::optional<std::int64_t> replaced) {
    std::size_t bytes = 0;
    std::size_t index = 0;
    for (; index < values_.size(); ++index) {
      // The journal knows what a keyed row held when it went.
      const bool needed = is_filled_[index] &&
                          (sign == kCame || key_.empty() || std::ranges::contains(key_, index));
      if (needed && row[index].form == Spelled::Form::Value) {
        spelling_.decode(row[index].text, values_[index], builder_.column(index));
        bytes += row[index].text.size();
      } else {
        must(builder_.column(index).AppendNull());
      }
    }
    const Commit& commit = images_.commit();
    for (const auto number : std::initializer_list<std::optional<std::int64_t>>{
             ++count_, commit.id, micros(commit.at), era_, sign, its_print, replaced}) {
      arrow::ArrayBuilder& out = builder_.column(index++);
      number ? append<arrow::Int64Builder>(out, *number) : must(out.AppendNull());
    }
    builder_.end_row(bytes);
  }

  Recording& recording_;
  const Spelling& spelling_;
  Events& tally_;
  Columns values_;
  Columns columns_;
  std::vector<std::size_t> key_;
  std::vector<std::size_t> filled_;  // A new column gets its values afterwards.
  std::vector<bool> is_filled_;
  std::vector<bool> verdicts_;
  std::size_t judged_ = 0;
  Images images_;
  BatchBuilder builder_;
  std::int64_t count_ = 0;
  std::int64_t era_ = 0;
};

}  // namespace

Events load_events(const Feed& feed, Recording& recording, const Spelling& spelling) {
  Events events;
  const Temp table = feed.work.temp(
      *feed.watched(std::make_unique<EventStream>(feed, recording, spelling, events)));
  events.table = table;
  return events;
}

}  // namespace tidemark
