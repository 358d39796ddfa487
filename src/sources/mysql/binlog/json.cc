#include <fmt/format.h>

#include <array>
#include <charconv>

#include "base/text.h"
#include "sources/mysql/binlog/packed.h"

namespace tidemark::mysql {
namespace {

enum JsonType : std::uint8_t {
  kSmallObject = 0,
  kLargeObject = 1,
  kSmallArray = 2,
  kLargeArray = 3,
  kLiteral = 4,
  kInt16 = 5,
  kUint16 = 6,
  kInt32 = 7,
  kUint32 = 8,
  kInt64 = 9,
  kUint64 = 10,
  kDouble = 11,
  kString = 12,
  kOpaque = 15
};

/// Preceded by its length, in groups of seven bits.
std::string_view take_counted(LittleEndian& in) {
  std::size_t size = 0;
  for (int shift = 0; shift < 35; shift += 7) {
    const auto byte = in.read<std::uint8_t>();
    size |= std::size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return in.take(size);
}

/// The server writes an exponent only for very large and very small numbers.
std::string double_text(double value) {
  std::array<char, 400> buffer{};
  const auto written = [&](std::chars_format format) {
    return std::string(buffer.data(),
                       std::to_chars(buffer.begin(), buffer.end(), value, format).ptr);
  };
  const Names parts = split(written(std::chars_format::scientific), 'e');
  if (parts.size() != 2) throw_malformed();
  const int exponent = std::stoi(parts[1]);
  const std::string fixed = written(std::chars_format::fixed);
  if (exponent >= -15 && (exponent < 15 || fixed.contains('.')))
    return fixed.contains('.') ? fixed : fixed + ".0";
  return fmt::format("{}e{}", parts[0], exponent);
}

class JsonPrinter {
 public:
  /// Offsets could point at one value again and again, so the text is held to a multiple of the
  /// bytes.
  explicit JsonPrinter(std::size_t size) : most_((size * 8) + 64) {}

  std::string text;
  bool understood = true;

  void print(std::uint8_t type, std::string_view bytes, int depth) {
    constexpr int kDeepest = 200;
    if (depth > kDeepest || text.size() > most_) throw_malformed();
    LittleEndian in(bytes);
    switch (type) {
      case kSmallObject:
      case kLargeObject:
      case kSmallArray:
      case kLargeArray: return print_container(type, bytes, depth);
      case kLiteral:
        text += std::array{"null", "true", "false"}.at(in.read<std::uint8_t>() % 3);
        return;
      case kInt16: return print_number(in.read<std::int16_t>());
      case kUint16: return print_number(in.read<std::uint16_t>());
      case kInt32: return print_number(in.read<std::int32_t>());
      case kUint32: return print_number(in.read<std::uint32_t>());
      case kInt64: return print_number(in.read<std::int64_t>());
      case kUint64: return print_number(in.read<std::uint64_t>());
      case kDouble: text += double_text(std::bit_cast<double>(in.read<std::uint64_t>())); return;
      case kString: return print_string(take_counted(in));
      case kOpaque: return print_opaque(in);
      default: throw_malformed();
    }
  }

 private:
  void print_number(auto number) { text += std::to_string(number); }

  void print_string(std::string_view string) {
    constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
    constexpr std::string_view kEscapes = R"("\bfnrt)";
    text += '"';
    for (const char letter : string) {
      if (kEscaped.contains(letter)) {
        text += {'\\', kEscapes[kEscaped.find(letter)]};
      } else if (static_cast<unsigned char>(letter) < ' ') {
        text += fmt::format("\\u{:04x}", int{letter});
      } else {
        text += letter;
      }
    }
    text += '"';
  }

  void print_opaque(LittleEndian in) {
    constexpr std::uint8_t kDecimalColumn = 246;
    if (in.read<std::uint8_t>() != kDecimalColumn) {
      understood = false;
      return;
    }
    LittleEndian decimal(take_counted(in));
    const auto precision = decimal.read<std::uint8_t>();
    const auto digits = decimal.read<std::uint8_t>();
    text += unpack_decimal(decimal, precision, digits);
  }

  /// A count and a size; the keys' offsets and lengths; the values' types and offsets.
  void print_container(std::uint8_t type, std::string_view bytes, int depth) {
    const bool is_object = type <= kLargeObject;
    const std::size_t width = type == kLargeObject || type == kLargeArray ? 4 : 2;
    const auto from = [&](std::size_t offset) {
      LittleEndian rest(bytes);
      rest.take(offset);
      return rest;
    };
    const std::uint64_t count = from(0).read(width);
    LittleEndian keys = from(2 * width);
    LittleEndian values = from((2 * width) + (is_object ? count * (width + 2) : 0));
    text += is_object ? '{' : '[';
    for (std::uint64_t index = 0; index < count; ++index) {
      if (index > 0) text += ", ";
      if (is_object) {
        LittleEndian key = from(keys.read(width));
        print_string(key.take(keys.read(2)));
        text += ": ";
      }
      const auto its_type = values.read<std::uint8_t>();
      const bool is_inline = its_type >= kLiteral && its_type <= (width == 4 ? kUint32 : kUint16);
      print(its_type, is_inline ? values.take(width) : from(values.read(width)).rest(), depth + 1);
    }
    text += is_object ? '}' : ']';
  }

  std::size_t most_;
};

}  // namespace

std::optional<std::string> unpack_json(std::string_view bytes) {
  if (bytes.empty()) return "null";
  JsonPrinter printer(bytes.size());
  printer.print(static_cast<std::uint8_t>(bytes[0]), bytes.substr(1), 0);
  return printer.understood ? std::optional(std::move(printer.text)) : std::nullopt;
}

}  // namespace tidemark::mysql
