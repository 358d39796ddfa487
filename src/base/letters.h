#pragma once

#include <cctype>

namespace tidemark {

inline bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/// A letter of any script, a digit or an underscore; or a byte of one.
inline bool is_word_byte(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte > 0x7f;
}

}  // namespace tidemark
