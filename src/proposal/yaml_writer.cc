#include "proposal/yaml_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/letters.h"

namespace tidemark::proposal::yaml {
namespace {

constexpr std::size_t kWidth = 100;

std::string indent(int depth) { return fmt::format("{:{}}", "", 2 * depth); }

bool is_control(unsigned char letter) { return letter < ' ' || letter == 0x7f; }

bool needs_no_quotes(std::string_view text) {
  const auto is_harmless = [&](char c) {
    return is_word_byte(c) || std::string_view(" .-/*()").contains(c);
  };
  return !text.empty() && is_word_byte(text.front()) && !text.ends_with(' ') &&
         std::ranges::all_of(text, is_harmless) &&
         !contains({"null", "true", "false", "yes", "no", "on", "off"}, text);
}

std::string quoted(std::string_view text, bool keeps_variables) {
  std::string result = "\"";
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_control(text[at]) || (!keeps_variables && text.substr(at).starts_with("${"))) {
      result += fmt::format("\\x{:02x}", static_cast<int>(text[at]));
    } else {
      if (text[at] == '"' || text[at] == '\\') result += '\\';
      result += text[at];
    }
  }
  return result + '"';
}

Names written(const Entries& entries) {
  Names items;
  for (const auto& [name, value] : entries) {
    items.push_back(value.empty() ? scalar(name) : scalar(name) + ": " + scalar(value));
  }
  return items;
}

/// Splits after each comma that is outside quotes.
Names pieces_of(std::string_view value) {
  Names pieces(1);
  bool is_quoted = false;
  for (std::size_t at = 0; at < value.size(); ++at) {
    pieces.back() += value[at];
    if (value[at] == '\\') {
      pieces.back() += value[++at];
    } else if (value[at] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && value.substr(at).starts_with(", ")) {
      pieces.emplace_back();
      ++at;
    }
  }
  return pieces;
}

/// Lines of as many pieces as fit, of which the first begins with `line` and the rest with `again`.
std::string filled(std::string line, const std::string& again, const Names& pieces) {
  std::string text;
  for (bool is_first = true; const std::string& piece : pieces) {
    if (!std::exchange(is_first, false) && line.size() + 1 + piece.size() > kWidth)
      text += std::exchange(line, again) + "\n";
    line += " " + piece;
  }
  return text + line + "\n";
}

std::string on_one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, is_control, ' ');
  return line;
}

}  // namespace

std::string scalar(std::string_view text) {
  return needs_no_quotes(text) ? std::string(text) : quoted(text, false);
}

std::string scalar_with_variables(std::string_view text) { return quoted(text, true); }

std::string list(const Names& items) {
  Names scalars;
  for (const std::string& item : items) scalars.push_back(scalar(item));
  return "[" + join(scalars) + "]";
}

std::string list(const Entries& entries) { return "[" + join(written(entries)) + "]"; }
std::string mapping(const Entries& entries) { return braces(written(entries)); }
std::string braces(const Names& entries) { return "{" + join(entries) + "}"; }

void Writer::blank_line() { text_ += '\n'; }

void Writer::comment(int depth, std::string_view text) {
  const std::string start = indent(depth) + "#";
  text_ += filled(start, start, split(on_one_line(text), ' '));
}

void Writer::fold(int depth, const std::string& start, std::string_view value) {
  const std::string line = indent(depth) + start;
  text_ += value.empty() ? line + "\n" : filled(line, indent(depth + 1) + " ", pieces_of(value));
}

void Writer::entry(int depth, std::string_view key, const std::string& value,
                   std::string_view remark) {
  fold(depth, scalar(key) + ":", value);
  if (!remark.empty()) text_.insert(text_.size() - 1, "  # " + on_one_line(remark));
}

void Writer::item(int depth, const std::string& value) { fold(depth, "-", value); }

void Writer::offer(int depth, std::string_view key, const std::string& value) {
  text_ += fmt::format("{}# {}: {}\n", indent(depth), scalar(key), value);
}

}  // namespace tidemark::proposal::yaml
