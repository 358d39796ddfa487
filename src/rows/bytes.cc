#include "rows/bytes.h"

#include <arrow/util/string.h>

#include <charconv>

namespace tidemark {

void throw_malformed() {
  throw Error(Fault::Source, "the server sent malformed data", "Run again.");
}

std::string to_hex(std::string_view bytes) { return arrow::HexEncode(bytes); }

std::string from_hex(std::string_view digits) {
  std::string bytes(digits.size() / 2, '\0');
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::uint8_t byte = 0;
    const std::string_view pair = digits.substr(2 * at, 2);
    if (std::from_chars(pair.begin(), pair.end(), byte, 16).ptr != pair.end()) throw_malformed();
    bytes[at] = static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace tidemark
