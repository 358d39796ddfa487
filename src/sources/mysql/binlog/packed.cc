#include "sources/mysql/binlog/packed.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>

#include "base/time.h"

namespace tidemark::mysql {
namespace {

constexpr unsigned kMostDigits = 6;

std::uint64_t big_endian(LittleEndian& in, std::size_t size) {
  return BigEndian(in.take(size)).read(size);
}

/// A fraction takes a byte for each two digits.
std::size_t fraction_size(unsigned digits) {
  if (digits > kMostDigits) throw_malformed();
  return (digits + 1) / 2;
}

std::string fraction_text(std::uint64_t fraction, unsigned digits) {
  return digits == 0 ? ""
                     : fmt::format(".{:0{}}", digits % 2 == 0 ? fraction : fraction / 10, digits);
}

}  // namespace

std::string unpack_decimal(LittleEndian& in, unsigned precision, unsigned digits) {
  // Nine digits take four bytes. The groups at both ends may be shorter.
  static constexpr std::array<std::size_t, 10> kSizes{0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
  if (precision == 0 || digits > precision) throw_malformed();
  const unsigned whole = precision - digits;
  std::string bytes(in.take((std::size_t{(whole / 9) + (digits / 9)} * 4) + kSizes.at(whole % 9) +
                            kSizes.at(digits % 9)));
  const bool negative = (bytes[0] & 0x80) == 0;
  bytes[0] = static_cast<char>(bytes[0] ^ 0x80);
  if (negative) std::ranges::for_each(bytes, [](char& byte) { byte = static_cast<char>(~byte); });

  BigEndian groups(bytes);
  std::string text;
  const auto add = [&](unsigned count) {
    if (count == 0) return;
    const fmt::format_int group(groups.read(kSizes.at(count)));
    text.append(count - std::min<std::size_t>(count, group.size()), '0')
        .append(group.data(), group.size());
  };
  add(whole % 9);
  for (unsigned group = 0; group < whole / 9; ++group) add(9);
  text.erase(0, text.find_first_not_of('0'));
  if (text.empty()) text = "0";
  if (digits > 0) text += '.';
  for (unsigned group = 0; group < digits / 9; ++group) add(9);
  add(digits % 9);
  return negative ? "-" + text : text;
}

std::string unpack_date(LittleEndian& in) {
  const std::uint64_t date = in.read(3);
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}"), date >> 9, (date >> 5) & 15, date & 31);
}

std::string unpack_time(LittleEndian& in, unsigned digits) {
  const std::size_t fraction_bits = 8 * fraction_size(digits);
  const auto value = static_cast<std::int64_t>(big_endian(in, 3 + fraction_size(digits))) -
                     (std::int64_t{0x80'0000} << fraction_bits);
  const auto size = static_cast<std::uint64_t>(std::abs(value));
  const std::uint64_t time = size >> fraction_bits;
  return fmt::format("{}{:02}:{:02}:{:02}{}", value < 0 ? "-" : "", time >> 12, (time >> 6) & 63,
                     time & 63, fraction_text(size - (time << fraction_bits), digits));
}

std::string unpack_datetime(LittleEndian& in, unsigned digits) {
  const std::uint64_t value = big_endian(in, 5) & 0x7f'ffff'ffff;
  const std::uint64_t months = value >> 22;
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02} {:02}:{:02}:{:02}{}"), months / 13, months % 13,
                     (value >> 17) & 31, (value >> 12) & 31, (value >> 6) & 63, value & 63,
                     fraction_text(big_endian(in, fraction_size(digits)), digits));
}

std::string unpack_timestamp(LittleEndian& in, unsigned digits) {
  const std::chrono::seconds since_1970{big_endian(in, 4)};
  const std::uint64_t fraction = big_endian(in, fraction_size(digits));
  const bool is_zero = since_1970.count() == 0 && fraction == 0;
  return (is_zero ? "0000-00-00 00:00:00" : format_time(WallTime{since_1970}, ' ')) +
         fraction_text(fraction, digits) + "+00";
}

}  // namespace tidemark::mysql
