#include "capture/recorded/images.h"

#include <ranges>

namespace tidemark {

Images::Images(Recording& recording, std::vector<Aliases> columns)
    : recording_(recording), columns_(std::move(columns)), places_(columns_.size()) {
  recording_.rewind();
}

bool Images::next() {
  while (recording_.next(entry_)) {
    if (entry_.kind == Recording::Entry::Kind::Heading) {
      find_columns();
      continue;
    }
    has_before_ = choose(entry_.before, before_);
    has_after_ = choose(entry_.after, after_);
    return true;
  }
  return false;
}

void Images::find_columns() {
  entry_.after.unpack(all_);
  const auto names = all_ | std::views::transform(&Spelled::text) | std::ranges::to<Names>();
  width_ = names.size();
  for (const auto& [place, aliases] : std::views::zip(places_, columns_)) {
    place.reset();
    for (const std::string& alias : aliases) {
      if (!place) place = find_name(names, alias);
    }
  }
}

bool Images::choose(const Image& image, SpelledRow& chosen) {
  image.unpack(all_);
  chosen.clear();
  for (const auto& place : places_) {
    chosen.push_back(place && all_.size() == width_ ? all_[*place] : kUnknownValue);
  }
  return !all_.empty();
}

}  // namespace tidemark
