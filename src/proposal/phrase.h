// Reading names as words, and making new ones.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/text.h"

namespace tidemark::proposal {

/// Words in small letters, with a space between each two.
using WordList = std::string_view;

/// A name as its words: `UnitPrice`, `unit_price` and `Unit Price` are one phrase.
class Phrase {
 public:
  explicit Phrase(std::string_view name);

  [[nodiscard]] const Names& words() const { return words_; }
  /// `unit_price`
  [[nodiscard]] std::string snake() const { return join(words_, "_"); }
  /// `unitprice`
  [[nodiscard]] const std::string& letters() const { return letters_; }

  [[nodiscard]] bool has(WordList list) const;
  [[nodiscard]] bool ends_in(WordList list) const;
  /// Whether its last words are those of `other`, however they are divided.
  [[nodiscard]] bool ends_in(const Phrase& other) const;

  // Some names run their words together, so these look at the letters alone.

  [[nodiscard]] bool holds(WordList list) const;
  [[nodiscard]] bool has_ending(WordList list) const;
  [[nodiscard]] bool is_made_of(WordList list) const;

 private:
  Names words_;
  std::string letters_;
};

/// Hands out names that differ in more than letter case.
class Namer {
 public:
  explicit Namer(const Names& taken = {});

  [[nodiscard]] bool is_taken(std::string_view name) const;
  /// `wanted`, with a number after it if that is taken.
  std::string claim(const std::string& wanted);

 private:
  std::set<std::string> taken_;
};

}  // namespace tidemark::proposal
