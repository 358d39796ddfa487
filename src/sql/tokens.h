// SQL as a row of tokens: enough to find its names and its clauses, and no parser.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace tidemark::sql {

struct Token {
  enum class Kind : std::uint8_t { Word, QuotedName, Text, Other };

  Kind kind = Kind::Other;
  std::string space;  ///< The blanks and comments before it.
  std::string text;

  /// Whether it is this keyword, in any letter case, or this sign.
  [[nodiscard]] bool is(std::string_view word) const;
  /// Whether it is one of the `words`, which have a space between them.
  [[nodiscard]] bool is_one_of(std::string_view words) const;
  /// A quoted name, or a word that SQL does not reserve.
  [[nodiscard]] bool is_name() const;
  /// Without its quotes; if it has none, in lower case.
  [[nodiscard]] std::string name() const;
};

/// Any text has tokens, and they spell it again, but for the blanks and comments at its end.
class Tokens {
 public:
  explicit Tokens(std::string_view sql);

  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  /// Beyond either end, a token that is nothing.
  [[nodiscard]] const Token& operator[](std::size_t at) const;
  /// Puts any text in the place of `count` tokens. The others keep their numbers.
  void replace(std::size_t at, std::string text, std::size_t count = 1);

  [[nodiscard]] std::string spelled(std::size_t from = 0, std::size_t to = SIZE_MAX) const;
  /// The first `word` from there on that is outside brackets, or else size().
  [[nodiscard]] std::size_t find(std::string_view word, std::size_t from = 0) const;
  [[nodiscard]] bool has(std::string_view word) const;

  /// Whether that token names a column or a table, and not a function, a type or a unit.
  [[nodiscard]] bool is_reference(std::size_t at) const;
  [[nodiscard]] bool refers_to(std::string_view name) const;

 private:
  std::vector<Token> tokens_;
};

/// The items of a list, which commas outside brackets separate.
Names items_of(std::string_view list);

}  // namespace tidemark::sql
