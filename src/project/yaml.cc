#include "project/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstdlib>
#include <set>

namespace tidemark {
namespace {

// `${NAME}` would end a flow mapping, so private-use characters stand in for its braces until
// the file is parsed. A variable's value is thus never read as YAML.
constexpr std::string_view kOpen = "\uE000";
constexpr std::string_view kClose = "\uE001";

std::string hide_variables(std::string_view text) {
  constexpr std::string_view kNameLetters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  std::string hidden;
  for (std::size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_not_of(kNameLetters, start + 2), text.size());
    const bool variable = end > start + 2 && text.substr(end).starts_with('}');
    hidden += variable ? fmt::format("{}{}{}{}", text.substr(0, start), kOpen,
                                     text.substr(start + 2, end - start - 2), kClose)
                       : std::string(text.substr(0, end));
    text.remove_prefix(variable ? end + 1 : end);
  }
  return hidden.append(text);
}

bool is_unclosed(std::string_view text) {
  return std::ranges::count(text, '(') > std::ranges::count(text, ')') && !text.contains('\'');
}

Word expand_variables(const Word& word) {
  Word expanded{.line = word.line};
  std::string_view rest = word.text;
  while (true) {
    const std::size_t start = rest.find(kOpen);
    const std::size_t end = rest.find(kClose, start);
    if (end == std::string_view::npos) break;
    const std::string name(rest.substr(start + kOpen.size(), end - start - kOpen.size()));
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) {
      throw word.error(fmt::format("the environment variable {} is not set", name),
                       fmt::format("Set it first: export {}=…", name));
    }
    expanded.text.append(rest.substr(0, start)).append(value);
    rest.remove_prefix(end + kClose.size());
  }
  expanded.text += rest;
  return expanded;
}

}  // namespace

Word with_variables(const Word& word) {
  return expand_variables({.text = hide_variables(word.text), .line = word.line});
}

/// Copies yaml-cpp's graph into a tree. Aliases can make that endless, hence the limits.
class Yaml::Converter {
 public:
  explicit Converter(std::string_view text) : text_(text) {}

  Yaml convert(const YAML::Node& node, const Word& key, int depth) {
    Yaml yaml;
    yaml.key_ = key;
    yaml.value_ = {.text = node.Scalar(), .line = node.IsNull() ? key.line : node.Mark().line + 1};
    size_ += kNodeSize + key.text.size() + yaml.value_.text.size();
    if (depth > kMaxDepth || size_ > kMaxSize) {
      throw key.error("the file is nested too deeply, or its aliases repeat too much",
                      fmt::format("Keep to {} levels.", kMaxDepth));
    }
    if (node.IsScalar()) yaml.form_ = Form::Value;
    // In `null_if: NULL` the word is meant, which the parser has already turned into nothing.
    if (node.IsNull() && key.text == "null_if") {
      const auto at = std::min<std::size_t>(node.Mark().pos, text_.size());
      yaml.value_.text = same_name(text_.substr(at, 4), "null") ? text_.substr(at, 4) : "NULL";
    }
    if (node.IsSequence()) {
      yaml.form_ = Form::List;
      for (const auto& item : node) yaml.children_.push_back(convert(item, key, depth + 1));
    }
    if (node.IsMap()) {
      yaml.form_ = Form::Mapping;
      yaml.children_ = convert_entries(node, depth + 1);
    }
    return yaml;
  }

 private:
  static constexpr int kMaxDepth = 32;
  static constexpr std::size_t kNodeSize = 128;
  static constexpr std::size_t kMaxSize = std::size_t{64} << 20;

  std::vector<Yaml> convert_entries(const YAML::Node& node, int depth) {
    std::vector<Yaml> entries;
    std::vector<Yaml> merged;
    std::set<std::string> seen;
    for (const auto& entry : node) {
      const Word key{.text = entry.first.Scalar(), .line = entry.first.Mark().line + 1};
      if (key.text.empty() || key.text.contains('\0')) {
        throw key.error("a name is missing", "Write `name: value`.");
      }
      Yaml value = convert(entry.second, key, depth);
      // In {…}, YAML cuts `decimal(10,2)` at its comma.
      if (value.form_ == Form::Nothing && !entries.empty() &&
          is_unclosed(entries.back().value_.text)) {
        entries.back().value_.text += "," + key.text;
      } else if (key.text == "<<") {
        for (const Yaml& base : value.items()) merged.append_range(base.entries());
      } else if (seen.insert(key.text).second) {
        entries.push_back(std::move(value));
      } else {
        throw key.error(fmt::format("'{}' is given twice", key.text), "Remove or rename one.");
      }
    }
    for (Yaml& entry : merged) {
      if (seen.insert(entry.key_.text).second) entries.push_back(std::move(entry));
    }
    return entries;
  }

  std::string_view text_;
  std::size_t size_ = 0;
};

Yaml Yaml::parse(std::string_view text) {
  try {
    const std::string hidden = hide_variables(text);
    return Converter(hidden).convert(YAML::Load(hidden), {.text = "the project", .line = 1}, 0);
  } catch (const YAML::Exception& error) {
    throw Word{.line = std::max(error.mark.line, 0) + 1}.error(
        "this is not valid YAML: " + error.msg,
        "Indent with spaces, close every bracket, and quote a value that holds ': ' or starts "
        "with '*'.");
  }
}

Word Yaml::word() const {
  if (form_ != Form::Value || trim(value_.text).empty() || value_.text.contains('\0')) {
    throw value_.error(fmt::format("'{}' needs a single value", key_.text),
                       "Put quotes around a value that holds commas, colons or brackets.");
  }
  return expand_variables(value_);
}

Word Yaml::verbatim() const {
  return form_ == Form::Value || (form_ == Form::Nothing && !value_.text.empty())
             ? expand_variables(value_)
             : word();
}

std::vector<Yaml> Yaml::items() const {
  if (form_ == Form::List || (form_ == Form::Nothing && value_.text.empty())) return children_;
  return {*this};
}

const std::vector<Yaml>& Yaml::entries() const {
  if (form_ == Form::Mapping || form_ == Form::Nothing) return children_;
  throw value_.error(fmt::format("'{}' needs a mapping", key_.text),
                     "Write `name: value` entries under it.");
}

void Yaml::conform_to(grammar::Part part) const {
  const grammar::Mapping mapping = grammar::mapping_of(part);
  const Names keys = mapping.names();
  for (const Yaml& entry : entries()) {
    const Word& key = entry.key_;
    if (std::ranges::contains(keys, key.text)) continue;
    if (key.text.contains('@')) {  // The end of a password, which must not be shown.
      throw key.error("a comma splits a URL", "Inside {…}, put quotes around it.");
    }
    throw key.error(fmt::format("unknown key '{}' in {}", key.text, key_.text),
                    entry.form_ == Form::Nothing && key.text.contains(')')
                        ? "Inside {…}, put quotes around a value that holds a comma."
                        : suggest(key.text, keys));
  }
  for (const grammar::Key& key : mapping.keys) {
    if (!key.is_required || find(key.name) != nullptr) continue;
    throw key_.error(fmt::format("{} has no '{}'", key_.text, key.name),
                     fmt::format("Add `{}: …`. {}", key.name, key.meaning));
  }
}

const Yaml* Yaml::find(std::string_view key) const {
  const auto found =
      std::ranges::find_if(entries(), [&](const Yaml& entry) { return entry.key_.text == key; });
  return found == children_.end() ? nullptr : &*found;
}

const Yaml& Yaml::need(std::string_view key) const {
  if (const Yaml* found = find(key)) return *found;
  throw key_.error(fmt::format("{} has no '{}'", key_.text, key), fmt::format("Add `{}: …`.", key));
}

std::optional<Word> Yaml::word(std::string_view key) const {
  const Yaml* found = find(key);
  return found == nullptr ? std::nullopt : std::optional(found->word());
}

Words Yaml::words(std::string_view key) const {
  Words words;
  if (const Yaml* found = find(key)) {
    for (const Yaml& item : found->items()) words.push_back(item.word());
  }
  return words;
}

std::optional<Duration> Yaml::duration(std::string_view key) const {
  const auto written = word(key);
  if (!written) return std::nullopt;
  if (const auto duration = parse_duration(written->text)) return duration;
  throw written->error(fmt::format("'{}' is not a duration", written->text),
                       "Write it like 90s, 5m, 2h or 7d.");
}

Outputs Yaml::outputs(std::string_view key) const {
  Outputs outputs;
  const Yaml* found = find(key);
  if (found == nullptr) return outputs;
  for (const Yaml& item : found->items()) {
    if (!item.is_mapping()) outputs.push_back({.name = item.word()});
    if (!item.is_mapping()) continue;
    for (const Yaml& entry : item.entries()) {
      outputs.push_back({.name = entry.key_});
      if (entry.form_ != Form::Nothing) outputs.back().expression = entry.word();
    }
  }
  for (const Output& output : outputs) {
    const std::string& name = output.name.text;
    if (std::ranges::count(name, ')') > std::ranges::count(name, '(')) {
      throw output.name.error(fmt::format("a comma splits the entry that ends in '{}'", name),
                              "Inside {…} or […], put quotes around a value that holds a comma.");
    }
  }
  return outputs;
}

Pairs Yaml::pairs(std::string_view key) const {
  Pairs pairs;
  for (const Output& output : outputs(key)) {
    pairs.push_back({.name = output.name, .value = output.expression.value_or(output.name)});
  }
  return pairs;
}

std::string Yaml::canonical(const Names& keys) const {
  std::string text;
  for (const std::string& key : keys) {
    if (const Yaml* part = find(key)) text += key + part->canonical();
  }
  return text;
}

std::string Yaml::canonical() const {
  if (!value_.text.empty()) return fmt::format("{:?}", expand_variables(value_).text);
  Names parts;
  for (const Yaml& child : children_) parts.push_back(child.key_.text + ":" + child.canonical());
  return "[" + join(parts) + "]";
}

}  // namespace tidemark
