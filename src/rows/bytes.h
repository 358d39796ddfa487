#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/error.h"

namespace tidemark {

[[noreturn]] void throw_malformed();

/// Reads a server's message from its front, and throws instead of passing its end.
template <std::endian Order>
class Bytes {
 public:
  explicit Bytes(std::string_view data) : rest_(data) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw_malformed();
    const std::string_view taken(rest_.begin(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  /// Text that ends in a NUL, without that.
  std::string_view take_terminated() {
    const std::string_view taken = take(rest_.find('\0'));
    take(1);
    return taken;
  }

  template <typename Integer>
  Integer read() {
    Integer value = 0;
    std::memcpy(&value, &take(sizeof value).front(), sizeof value);
    return std::endian::native == Order ? value : std::byteswap(value);
  }

  /// An unsigned integer of up to eight bytes.
  std::uint64_t read(std::size_t size) {
    if (size > sizeof(std::uint64_t)) throw_malformed();
    std::uint64_t value = 0;
    for (std::size_t index = 0; const char byte : take(size)) {
      const std::size_t place = Order == std::endian::little ? index : size - 1 - index;
      value |= std::uint64_t{static_cast<unsigned char>(byte)} << (8 * place);
      ++index;
    }
    return value;
  }

 private:
  std::string_view rest_;
};

std::string to_hex(std::string_view bytes);
std::string from_hex(std::string_view digits);

using BigEndian = Bytes<std::endian::big>;
using LittleEndian = Bytes<std::endian::little>;

}  // namespace tidemark
