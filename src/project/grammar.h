// The keys of the project file, their values and their meanings. The reader, the JSON Schema and
// the manual's list of keys all follow this one definition.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "project/word.h"

namespace tidemark::grammar {

/// Each kind of mapping that has keys of its own.
enum class Part : std::uint8_t {
  Project,
  Source,
  Feed,
  FileFeed,
  PushFeed,
  Field,
  Table,
  Lookup,
  SqlTable,
  Dimension,
  Bookkeeping,
  Import,
  Calendar,
  Days,
  Fact,
  Rollup,
  Export,
  Job,
  Wait,
  Mail,
};

/// Each fixed set of words. Where the words become an enum, they are in its order.
enum class Choice : std::uint8_t {
  Capture,
  FileCapture,
  Window,
  Deletes,
  Missing,
  MissingFields,
  EmptyRows,
  Format,
  Type,
  DecimalMark,
  Period,
  Flag,
};

Names words_of(Choice choice);
/// The position of `word` among them, or a usage error that suggests one.
std::size_t choose(Choice choice, const Word& word);

/// The outline of a value. The reader may refuse more, such as a day that no month has.
struct Value {
  enum class Form : std::uint8_t {
    Nothing,
    Text,
    Count,
    Boolean,
    Pattern,  ///< Text that `pattern` matches.
    Choice,   ///< One of `words`.
    Mapping,  ///< A `part`.
    List,     ///< Any number of `inner`; one needs no brackets.
    Named,    ///< Names of the user's choice, each with an `inner`.
    Either,   ///< Any of `inner`.
  };

  Form form = Form::Text;
  std::string_view pattern;
  Names words;
  Part part = Part::Project;
  std::vector<Value> inner;
};

struct Key {
  std::string_view name;
  Value value;
  std::string_view meaning;  ///< Whole sentences, in Markdown.
  bool is_required = false;
};

/// A mapping that has `key`, with `value` if that is given, is this other `part` instead.
struct Variant {
  std::string_view key;
  std::string_view value;
  Part part;
};

struct Mapping {
  std::string_view title;
  std::vector<Key> keys;
  std::vector<Variant> variants;

  [[nodiscard]] Names names() const;
};

Mapping mapping_of(Part part);

}  // namespace tidemark::grammar
