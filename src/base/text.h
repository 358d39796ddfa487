#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tidemark {

using Names = std::vector<std::string>;

/// `text` without letter case, in any script. Only for comparing.
std::string fold_case(std::string_view text);
bool same_name(std::string_view left, std::string_view right);
bool contains(const Names& names, std::string_view name);

/// The position of `name` as spelled, or else of its only match in another letter case.
std::optional<std::size_t> find_name(const Names& names, std::string_view name);

/// A sentence that offers the nearest of `known`, or lists them when none is near.
std::string suggest(std::string_view unknown, const Names& known);

Names operator+(Names left, const Names& right);
Names without(Names names, const Names& unwanted);
std::string join(const Names& parts, std::string_view separator = ", ");
Names split(std::string_view text, char separator);
std::string_view trim(std::string_view text);

/// `text` between two marks, with each mark inside it doubled.
std::string delimited(std::string_view text, char mark);

/// A short hash that stays the same between releases. Not for secrets or for rows.
std::string fingerprint(std::string_view text);

/// The number that is all of `text`.
template <typename Number = std::int64_t>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace tidemark
