#include "proposal/phrase.h"

#include <algorithm>
#include <ranges>

#include "base/letters.h"

namespace tidemark::proposal {
namespace {

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_small(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_in_word(char letter) {
  return is_capital(letter) || is_small(letter) || is_digit(letter) || (letter & 0x80) != 0;
}

/// As at the `P` of `unitPrice`, and of `VATPaid`.
bool is_hump(std::string_view name, std::size_t at) {
  if (at == 0 || !is_capital(name[at])) return false;
  return is_small(name[at - 1]) || (at + 1 < name.size() && is_small(name[at + 1]));
}

bool any_word(WordList list, const auto& test) {
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    end = std::min(list.find(' ', start), list.size());
    if (test(list.substr(start, end - start))) return true;
  }
  return false;
}

bool can_be_spelled(std::string_view letters, WordList list) {
  return letters.empty() || any_word(list, [&](std::string_view word) {
           return !word.empty() && letters.starts_with(word) &&
                  can_be_spelled(letters.substr(word.size()), list);
         });
}

}  // namespace

Phrase::Phrase(std::string_view name) {
  std::string spaced;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (is_hump(name, at)) spaced += ' ';
    spaced += is_in_word(name[at]) ? name[at] : ' ';
  }
  words_ = without(split(fold_case(spaced), ' '), {""});
  letters_ = join(words_, "");
}

bool Phrase::has(WordList list) const {
  return any_word(list, [&](std::string_view word) { return std::ranges::contains(words_, word); });
}

bool Phrase::ends_in(WordList list) const {
  return !words_.empty() &&
         any_word(list, [&](std::string_view word) { return words_.back() == word; });
}

bool Phrase::ends_in(const Phrase& other) const {
  if (!letters_.ends_with(other.letters_)) return false;
  std::size_t length = 0;
  return std::ranges::any_of(words_ | std::views::reverse, [&](const std::string& word) {
    length += word.size();
    return length == other.letters_.size();
  });
}

bool Phrase::holds(WordList list) const {
  return any_word(list, [&](std::string_view word) { return letters_.contains(word); });
}

bool Phrase::has_ending(WordList list) const {
  return any_word(list, [&](std::string_view word) { return letters_.ends_with(word); });
}

bool Phrase::is_made_of(WordList list) const {
  return !letters_.empty() && can_be_spelled(letters_, list);
}

Namer::Namer(const Names& taken) {
  for (const std::string& name : taken) taken_.insert(fold_case(name));
}

bool Namer::is_taken(std::string_view name) const { return taken_.contains(fold_case(name)); }

std::string Namer::claim(const std::string& wanted) {
  std::string name = wanted;
  for (int number = 2; !taken_.insert(fold_case(name)).second; ++number) {
    name = wanted + "_" + std::to_string(number);
  }
  return name;
}

}  // namespace tidemark::proposal
