// Arrow's parser takes whatever follows a closing quote as more of the field. A stray quote would
// then swallow the rows up to the next quote, without a word.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tidemark {

/// A quoted field that does not end at its closing quote.
struct LooseQuote {
  std::size_t opening = 0;
  std::size_t after = 0;  ///< Just past the closing quote.
};

/// The first one in `records`, which are whole. `from` is where a field begins or ends.
std::optional<LooseQuote> find_loose_quote(std::string_view records, char delimiter,
                                           std::size_t from = 0);

/// Copies `record` to `tidy` without the blanks that follow closing quotes. If anything else
/// follows one, it stops and returns where that field opens.
std::optional<std::size_t> tighten_quotes(std::string_view record, char delimiter,
                                          std::string& tidy);

}  // namespace tidemark
