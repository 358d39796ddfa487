#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "project/grammar.h"
#include "project/project.h"

namespace tidemark {

/// `word` with each `${NAME}` replaced from the environment, as in the project file.
Word with_variables(const Word& word);

/// A node of the project file. Each accessor throws a usage error, with the line, if the node
/// is not what is asked for.
class Yaml {
 public:
  static constexpr std::size_t kMaxBytes = std::size_t{4} << 20;

  static Yaml parse(std::string_view text);

  /// The key that this node stands under; for a list's item, the list's.
  [[nodiscard]] const Word& key() const { return key_; }
  [[nodiscard]] bool is_mapping() const { return form_ == Form::Mapping; }

  /// A single value, with each `${NAME}` replaced from the environment.
  [[nodiscard]] Word word() const;
  /// Like word(), but it may be blank, and a bare NULL is that text.
  [[nodiscard]] Word verbatim() const;
  /// The items of a list. Anything else is a list of one, and nothing is a list of none.
  [[nodiscard]] std::vector<Yaml> items() const;
  /// The entries of a mapping, in order.
  [[nodiscard]] const std::vector<Yaml>& entries() const;

  /// Refuses a key that `part` does not have, and the lack of one that it requires.
  void conform_to(grammar::Part part) const;
  [[nodiscard]] const Yaml* find(std::string_view key) const;
  [[nodiscard]] const Yaml& need(std::string_view key) const;

  // The value under `key`, if it is there.
  [[nodiscard]] std::optional<Word> word(std::string_view key) const;
  [[nodiscard]] Words words(std::string_view key) const;
  [[nodiscard]] std::optional<Duration> duration(std::string_view key) const;
  /// Names, `name: expression` entries, or a mapping of those.
  [[nodiscard]] Outputs outputs(std::string_view key) const;
  /// Like outputs(). A name alone is paired with itself.
  [[nodiscard]] Pairs pairs(std::string_view key) const;

  /// The content without layout or comments.
  [[nodiscard]] std::string canonical() const;
  /// The same for some of a mapping's entries.
  [[nodiscard]] std::string canonical(const Names& keys) const;

 private:
  enum class Form : std::uint8_t { Nothing, Value, List, Mapping };
  class Converter;

  Form form_ = Form::Nothing;
  Word key_;
  Word value_;
  std::vector<Yaml> children_;
};

}  // namespace tidemark
