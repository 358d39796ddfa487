#include "project/word.h"

#include <fmt/format.h>

#include <cctype>
#include <set>

#include "base/letters.h"

namespace tidemark {

Error Word::error(const std::string& problem, const std::string& remedy) const {
  return {Fault::Usage,
          line == 0 ? problem : fmt::format("tidemark.yml, line {}: {}", line, problem), remedy};
}

std::int64_t Word::count(std::int64_t least, std::int64_t most) const {
  const auto number = parse_number(text);
  if (number && *number >= least && *number <= most) return *number;
  throw error(fmt::format("'{}' is not a number from {} to {}", text, least, most));
}

bool Word::mentions(std::string_view name) const {
  const std::string padded = " " + fold_case(text) + " ";
  const std::string word = fold_case(name);
  for (auto at = padded.find(word, 1); at != std::string::npos; at = padded.find(word, at + 1)) {
    if (!is_word_byte(padded[at - 1]) && !is_word_byte(padded[at + word.size()])) return true;
  }
  return false;
}

std::size_t Word::among(const Names& known, std::string_view what) const {
  if (const auto index = find_name(known, text)) return *index;
  throw error(fmt::format("unknown {} '{}'", what, text), suggest(text, known));
}

Column Word::column(const Columns& columns, std::string_view owner) const {
  if (const Column* found = find_column(columns, text)) return *found;
  throw error(fmt::format("{} has no column '{}'", owner, text), suggest(text, names_of(columns)));
}

Column Word::time_column(const Columns& columns, std::string_view owner) const {
  Column found = column(columns, owner);
  if (found.type.can_be_time()) return found;
  throw error(fmt::format("column '{}' of {} is {}, not a date or a time", found.name, owner,
                          found.type.name()),
              "Name another column, or convert this one in a feed's query or in a table.");
}

Columns columns_named(const Words& words, const Columns& columns, std::string_view owner) {
  Columns named;
  for (const Word& word : words) named.push_back(word.column(columns, owner));
  return named;
}

void require_distinct(const Names& columns, const Word& step) {
  std::set<std::string> seen;
  for (const std::string& name : columns) {
    if (!seen.insert(fold_case(name)).second) {
      throw step.error(fmt::format("{} would have two columns named '{}'", step.text, name),
                       "Rename one of them, or leave it out.");
    }
  }
}

}  // namespace tidemark
