#include "files/formats/quotes.h"

namespace tidemark {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool parts_fields(char letter, char delimiter) {
  return letter == delimiter || letter == '\n' || letter == '\r';
}

}  // namespace

std::optional<LooseQuote> find_loose_quote(std::string_view records, char delimiter,
                                           std::size_t from) {
  for (std::size_t at = from; (at = records.find('"', at)) != kNone; ++at) {
    if (at > 0 && !parts_fields(records[at - 1], delimiter)) continue;  // As in 5" nail.
    const std::size_t opening = at;
    do {
      at = records.find('"', at + 1);
      if (at == kNone || at + 1 == records.size()) return std::nullopt;
    } while (records[++at] == '"');
    if (!parts_fields(records[at], delimiter)) return LooseQuote{.opening = opening, .after = at};
  }
  return std::nullopt;
}

std::optional<std::size_t> tighten_quotes(std::string_view record, char delimiter,
                                          std::string& tidy) {
  tidy.clear();
  std::size_t done = 0;
  while (const auto loose = find_loose_quote(record, delimiter, done)) {
    tidy += record.substr(done, loose->after - done);
    for (done = loose->after; done < record.size() && !parts_fields(record[done], delimiter);
         ++done) {
      if (record[done] != ' ' && record[done] != '\t') return loose->opening;
    }
  }
  tidy += record.substr(done);
  return std::nullopt;
}

}  // namespace tidemark
