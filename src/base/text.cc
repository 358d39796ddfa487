#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <ranges>
#include <utility>

namespace tidemark {
namespace {

std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> costs(right.size() + 1);
  std::ranges::iota(costs, 0);
  for (const char letter : left) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t i = 1; i < costs.size(); ++i) {
      const std::size_t replace = diagonal + (letter == right[i - 1] ? 0 : 1);
      diagonal = std::exchange(costs[i], std::min({replace, costs[i] + 1, costs[i - 1] + 1}));
    }
  }
  return costs.back();
}

}  // namespace

std::string fold_case(std::string_view text) {
  utf8proc_uint8_t* folded = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 std::ssize(text), &folded, UTF8PROC_CASEFOLD);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(folded, std::free);
  return size < 0 ? std::string(text) : std::string(folded, folded + size);
}

bool same_name(std::string_view left, std::string_view right) {
  const auto is_ascii = [](std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
  };
  if (!is_ascii(left) || !is_ascii(right)) return fold_case(left) == fold_case(right);
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c; };
  return std::ranges::equal(left, right, {}, lower, lower);
}

bool contains(const Names& names, std::string_view name) {
  return std::ranges::any_of(names, [&](const auto& each) { return same_name(each, name); });
}

std::optional<std::size_t> find_name(const Names& names, std::string_view name) {
  const auto alike = [&](const auto& each) { return same_name(each, name); };
  auto found = std::ranges::find(names, name);
  if (found == names.end() && std::ranges::count_if(names, alike) == 1) {
    found = std::ranges::find_if(names, alike);
  }
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

std::string suggest(std::string_view unknown, const Names& known) {
  if (known.empty()) return "There are none to choose from.";
  constexpr std::size_t kLongestCompared = 200;
  constexpr std::size_t kMostListed = 30;
  const auto distance = [&](std::string_view name) {
    return edit_distance(fold_case(unknown.substr(0, kLongestCompared)),
                         fold_case(name.substr(0, kLongestCompared)));
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(2, unknown.size() / 2) ||
      known.size() > kMostListed) {
    return fmt::format("Did you mean '{}'?", nearest);
  }
  return fmt::format("Choose from: {}.", join(known));
}

Names operator+(Names left, const Names& right) {
  left.append_range(right);
  return left;
}

Names without(Names names, const Names& unwanted) {
  std::erase_if(names, [&](const auto& name) { return std::ranges::contains(unwanted, name); });
  return names;
}

std::string join(const Names& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

Names split(std::string_view text, char separator) {
  return text | std::views::split(separator) | std::ranges::to<Names>();
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string delimited(std::string_view text, char mark) {
  std::string result(1, mark);
  for (const char letter : text) result.append(letter == mark ? 2 : 1, letter);
  return result + mark;
}

std::string fingerprint(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace tidemark
