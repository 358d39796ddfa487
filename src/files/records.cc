#include "files/records.h"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {

void NamedFields::clear() {
  fields_.assign(slots_.size(), {});
  seen_.assign(slots_.size(), false);
  likely_ = 0;
}

std::size_t NamedFields::slot_of(std::string_view name) {
  if (likely_ < slots_.size() && slots_[likely_] == name) return likely_;
  const auto [known, is_new] = by_spelling_.try_emplace(std::string(name));
  if (!is_new) return known->second;
  known->second =
      std::ranges::find_if(slots_, [&](const auto& slot) { return same_field(slot, name); }) -
      slots_.begin();
  if (known->second == slots_.size()) slots_.emplace_back(name);
  if (slots_.size() > kMostFields) {
    throw Error(Fault::Data,
                fmt::format("the records have more than {} different fields", kMostFields),
                "Check `format` and `record`.");
  }
  return known->second;
}

bool NamedFields::add(std::string_view name, Field field) {
  const std::size_t slot = slot_of(name);
  likely_ = slot + 1;
  fields_.resize(slots_.size());
  seen_.resize(slots_.size());
  texts_.resize(slots_.size());
  if (seen_[slot]) return false;
  seen_[slot] = true;
  fields_[slot].form = field.form;
  texts_[slot] = field.text;
  return true;
}

std::span<const Field> NamedFields::fields() {
  for (std::size_t slot = 0; slot < fields_.size(); ++slot) {
    if (seen_[slot]) fields_[slot].text = texts_[slot];
  }
  return fields_;
}

std::string_view trim_blanks(std::string_view text) {
  constexpr std::string_view kNoBreak = "\u00A0";
  const auto is_blank = [](char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
  };
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(kNoBreak))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : kNoBreak.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(kNoBreak))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : kNoBreak.size());
  }
  return text;
}

}  // namespace tidemark
