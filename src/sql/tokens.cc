#include "sql/tokens.h"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "base/letters.h"

namespace tidemark::sql {
namespace {

constexpr std::string_view kReserved =
    "all and as asc between by case cast cross desc distinct else end except false fetch for from "
    "full group having in inner intersect into is join left like limit natural not null offset on "
    "or order outer right select set table then true union using values when where window with";

constexpr std::string_view kTypeNames =
    "bigint boolean char date decimal double float int integer interval json numeric real smallint "
    "text time timestamp timestamptz uuid varchar";

std::size_t end_of(std::string_view sql, std::string_view closing, std::size_t from) {
  const std::size_t at = sql.find(closing, from);
  return at == std::string_view::npos ? sql.size() : at + closing.size();
}

std::size_t length_of_space(std::string_view sql) {
  std::size_t at = 0;
  while (at < sql.size()) {
    if (std::isspace(static_cast<unsigned char>(sql[at])) != 0) {
      ++at;
    } else if (sql.substr(at).starts_with("--")) {
      at = end_of(sql, "\n", at);
    } else if (sql.substr(at).starts_with("/*")) {
      at = end_of(sql, "*/", at + 2);
    } else {
      break;
    }
  }
  return at;
}

/// From the quote at `opening` to the one that closes it.
std::size_t length_of_quoted(std::string_view sql, std::size_t opening, bool has_escapes) {
  for (std::size_t at = opening + 1; at < sql.size(); ++at) {
    if (has_escapes && sql[at] == '\\') {
      ++at;
    } else if (sql[at] == sql[opening]) {
      ++at;
      if (at == sql.size() || sql[at] != sql[opening]) return at;
    }
  }
  return sql.size();
}

std::size_t length_of_word(std::string_view sql) {
  return static_cast<std::size_t>(std::ranges::find_if_not(sql, is_word_byte) - sql.begin());
}

std::pair<Token::Kind, std::size_t> first_token(std::string_view sql) {
  using enum Token::Kind;
  if (sql.starts_with('"')) return {QuotedName, length_of_quoted(sql, 0, false)};
  if (sql.starts_with('\'')) return {Text, length_of_quoted(sql, 0, false)};
  if (sql.starts_with("E'") || sql.starts_with("e'")) return {Text, length_of_quoted(sql, 1, true)};
  if (sql.starts_with('$')) {
    const std::size_t tag = length_of_word(sql.substr(1)) + 2;
    if (sql.substr(tag - 1).starts_with('$')) return {Text, end_of(sql, sql.substr(0, tag), tag)};
  }
  const std::size_t word = length_of_word(sql);
  if (word == 0) return {Other, 1};
  return {std::isdigit(static_cast<unsigned char>(sql.front())) != 0 ? Other : Word, word};
}

}  // namespace

bool Token::is(std::string_view word) const {
  return text.size() == word.size() && same_name(text, word);
}

bool Token::is_one_of(std::string_view words) const {
  return std::ranges::any_of(words | std::views::split(' '),
                             [&](const auto& word) { return is(std::string_view(word)); });
}

bool Token::is_name() const {
  return kind == Kind::QuotedName || (kind == Kind::Word && !is_one_of(kReserved));
}

std::string Token::name() const {
  std::string name;
  if (kind != Kind::QuotedName) {
    for (const char c : text) name += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return name;
  }
  for (std::size_t at = 1; at + 1 < text.size(); at += text[at] == '"' ? 2 : 1) name += text[at];
  return name;
}

Tokens::Tokens(std::string_view sql) {
  for (std::size_t space = 0; (space = length_of_space(sql)) < sql.size();) {
    const auto [kind, length] = first_token(sql.substr(space));
    tokens_.push_back({.kind = kind,
                       .space = std::string(sql.substr(0, space)),
                       .text = std::string(sql.substr(space, length))});
    sql.remove_prefix(space + length);
  }
}

const Token& Tokens::operator[](std::size_t at) const {
  static const Token nothing;
  return at < size() ? tokens_[at] : nothing;
}

void Tokens::replace(std::size_t at, std::string text, std::size_t count) {
  tokens_.at(at).text = std::move(text);
  for (std::size_t i = 1; i < count; ++i) tokens_.at(at + i) = {};
}

std::string Tokens::spelled(std::size_t from, std::size_t to) const {
  std::string sql;
  for (std::size_t at = from; at < std::min(to, size()); ++at) {
    if (at > from) sql += tokens_[at].space;
    sql += tokens_[at].text;
  }
  return sql;
}

std::size_t Tokens::find(std::string_view word, std::size_t from) const {
  int depth = 0;
  for (std::size_t at = from; at < size(); ++at) {
    const Token& token = tokens_[at];
    if (depth == 0 && token.is(word)) return at;
    if (token.is("(") || token.is("[")) ++depth;
    if (token.is(")") || token.is("]")) --depth;
  }
  return size();
}

bool Tokens::has(std::string_view word) const {
  return std::ranges::any_of(tokens_, [&](const Token& token) { return token.is(word); });
}

bool Tokens::is_reference(std::size_t at) const {
  const Tokens& tokens = *this;
  const Token& before = tokens[at - 1];
  const Token& after = tokens[at + 1];
  if (tokens[at].kind == Token::Kind::QuotedName) return true;
  const bool is_type = (before.is_one_of("as :") && tokens[at].is_one_of(kTypeNames)) ||
                       after.kind == Token::Kind::Text || after.is("zone") || before.is("time") ||
                       (tokens[at].is("timestamp") && after.is("with"));
  const bool is_unit = before.kind == Token::Kind::Text || tokens[at - 2].is("extract");
  return tokens[at].is_name() && !after.is("(") && !is_type && !is_unit;
}

bool Tokens::refers_to(std::string_view name) const {
  return std::ranges::any_of(std::views::iota(0UZ, size()), [&](std::size_t at) {
    return same_name(tokens_[at].name(), name) && is_reference(at);
  });
}

Names items_of(std::string_view list) {
  const Tokens tokens(list);
  Names items;
  for (std::size_t from = 0; from < tokens.size();) {
    const std::size_t comma = tokens.find(",", from);
    items.push_back(tokens.spelled(from, comma));
    from = comma + 1;
  }
  return items;
}

}  // namespace tidemark::sql
