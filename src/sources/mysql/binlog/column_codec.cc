#include "sources/mysql/binlog/column_codec.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "sources/mysql/binlog/packed.h"

namespace tidemark::mysql {
namespace {

enum ColumnType : std::uint8_t {
  kTiny = 1,
  kShort = 2,
  kLong = 3,
  kFloat = 4,
  kDouble = 5,
  kLongLong = 8,
  kInt24 = 9,
  kDate = 10,
  kYear = 13,
  kVarchar = 15,
  kBit = 16,
  kTimestamp = 17,
  kDatetime = 18,
  kTime = 19,
  kVector = 242,
  kJson = 245,
  kDecimal = 246,
  kEnum = 247,
  kSet = 248,
  kBlob = 252,
  kString = 254,
  kGeometry = 255
};

/// Reads `enum('a','it''s')`.
Names labels_of(std::string_view type) {
  constexpr std::string_view kEscapes = "0nr";
  constexpr std::string_view kEscaped{"\0\n\r", 3};
  Names labels;
  bool quoted = false;
  for (std::size_t at = 0; at + 1 < type.size(); ++at) {
    if (!quoted) {
      quoted = type[at] == '\'';
      if (quoted) labels.emplace_back();
    } else if (type[at] == '\\') {
      const std::size_t escape = kEscapes.find(type[++at]);
      labels.back() += escape == std::string_view::npos ? type[at] : kEscaped[escape];
    } else if (type[at] != '\'' || type[at + 1] == '\'') {
      labels.back() += type[at];
      at += type[at] == '\'' ? 1 : 0;
    } else {
      quoted = false;
    }
  }
  return labels;
}

/// The name of a character set for iconv, where that maps it as the server does.
std::optional<std::string> encoding_of(const std::string& charset) {
  static const std::map<std::string, std::string> encodings{
      {"latin1", "CP1252"},     {"latin2", "ISO-8859-2"},
      {"latin5", "ISO-8859-9"}, {"latin7", "ISO-8859-13"},
      {"cp1250", "CP1250"},     {"cp1251", "CP1251"},
      {"cp1256", "CP1256"},     {"cp1257", "CP1257"},
      {"koi8r", "KOI8-R"},      {"gbk", "GBK"},
      {"gb2312", "GB2312"},     {"gb18030", "GB18030"},
      {"big5", "BIG5"},         {"cp932", "CP932"},
      {"euckr", "CP949"},       {"ucs2", "UTF-16BE"},
      {"utf16", "UTF-16BE"},    {"utf16le", "UTF-16LE"},
      {"utf32", "UTF-32BE"}};
  const auto found = encodings.find(charset);
  return found == encodings.end() ? std::nullopt : std::optional(found->second);
}

std::string uuid_text(std::string bytes) {
  bytes.resize(16);
  const std::string hex = fold_case(to_hex(bytes));
  return join(
      {hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4), hex.substr(16, 4), hex.substr(20)},
      "-");
}

}  // namespace

ColumnCodec::ColumnCodec(std::uint8_t type, LittleEndian& metadata, const ColumnShape& shape)
    : type_(type),
      is_unsigned_(shape.type.contains("unsigned")),
      is_padded_(shape.type.starts_with("binary")),
      is_foreign_(shape.type.starts_with("inet")),
      is_uuid_(shape.type == "uuid") {
  const auto byte = [&] { return metadata.read<std::uint8_t>(); };
  switch (type_) {
    case kFloat:
    case kDouble:
    case kBlob:
    case kGeometry:
    case kJson:
    case kVector: size_ = byte(); break;
    case kTimestamp:
    case kDatetime:
    case kTime: digits_ = byte(); break;
    case kVarchar: size_ = metadata.read<std::uint16_t>(); break;
    case kBit:
      size_ = byte() > 0 ? 1 : 0;
      size_ += byte();
      break;
    case kDecimal:
      size_ = byte();
      digits_ = byte();
      break;
    case kString:
      // The real type, in which two inverted bits are the highest of the length.
      type_ = byte();
      size_ = byte() + (((type_ & 0x30U) ^ 0x30U) << 4);
      type_ |= 0x30;
      break;
    default: break;
  }
  if (type_ == kEnum || type_ == kSet) {
    labels_ = labels_of(shape.type);
  } else if (const auto encoding = encoding_of(shape.charset)) {
    to_utf8_.emplace(*encoding, "UTF-8");
  } else {
    is_foreign_ |=
        !shape.charset.empty() && !shape.charset.starts_with("utf8") && shape.charset != "ascii";
  }
}

bool ColumnCodec::is_readable() const {
  constexpr std::array kKnown{kTiny,     kShort, kLong,   kFloat,   kDouble,  kLongLong,
                              kInt24,    kDate,  kYear,   kVarchar, kBit,     kTimestamp,
                              kDatetime, kTime,  kVector, kJson,    kDecimal, kEnum,
                              kSet,      kBlob,  kString, kGeometry};
  return std::ranges::contains(kKnown, type_);
}

void ColumnCodec::read(LittleEndian& in, Image& row) {
  switch (type_) {
    case kTiny: return read_integer(in, 1, row);
    case kShort: return read_integer(in, 2, row);
    case kInt24: return read_integer(in, 3, row);
    case kLong: return read_integer(in, 4, row);
    case kLongLong: return read_integer(in, 8, row);
    case kFloat:
      return row.add(fmt::to_string(double{std::bit_cast<float>(in.read<std::uint32_t>())}));
    case kDouble: return row.add(fmt::to_string(std::bit_cast<double>(in.read<std::uint64_t>())));
    case kDecimal: return row.add(unpack_decimal(in, size_, digits_));
    case kBit: return row.add(fmt::to_string(BigEndian(in.take(size_)).read(size_)));
    case kYear: {
      const unsigned year = in.read<std::uint8_t>();
      return row.add(fmt::to_string(year == 0 ? 0 : 1900 + year));
    }
    case kDate: return row.add(unpack_date(in));
    case kTime: return row.add(unpack_time(in, digits_));
    case kDatetime: return row.add(unpack_datetime(in, digits_));
    case kTimestamp: return row.add(unpack_timestamp(in, digits_));
    case kEnum:
    case kSet: return add_labels(in.read(size_), row);
    case kVarchar:
    case kString: return add_string(in.take(in.read(size_ > 255 ? 2 : 1)), row);
    case kJson: {
      const auto text = unpack_json(in.take(in.read(size_)));
      return row.add(text ? Spelled{.text = *text} : kUnknownValue);
    }
    default: return add_string(in.take(in.read(size_)), row);
  }
}

void ColumnCodec::read_integer(LittleEndian& in, std::size_t size, Image& row) const {
  const std::uint64_t bits = in.read(size);
  const std::size_t unused = 64 - (8 * size);
  row.add(is_unsigned_ ? fmt::to_string(bits)
                       : fmt::to_string(static_cast<std::int64_t>(bits << unused) >> unused));
}

void ColumnCodec::add_labels(std::uint64_t number, Image& row) const {
  Names chosen;
  if (type_ == kEnum && number > labels_.size()) return row.add(kUnknownValue);
  if (type_ == kEnum && number > 0) chosen.push_back(labels_[number - 1]);
  for (std::size_t bit = 0; type_ == kSet && bit < std::min<std::size_t>(labels_.size(), 64);
       ++bit) {
    if (((number >> bit) & 1) != 0) chosen.push_back(labels_[bit]);
  }
  // The catalogue shows a character of four bytes as a question mark.
  const std::string text = join(chosen, ",");
  row.add(text.contains('?') ? kUnknownValue : Spelled{.text = text});
}

void ColumnCodec::add_string(std::string_view bytes, Image& row) {
  if (is_foreign_) return row.add(kUnknownValue);
  if (is_uuid_) return row.add(uuid_text(std::string(bytes)));
  if (!is_padded_ && !to_utf8_) return row.add(bytes);
  std::string text;
  if (to_utf8_) {
    to_utf8_->convert(bytes, text);
    return row.add(bytes.empty() ? Spelled{.text = text} : kUnknownValue);
  }
  text = bytes;
  text.resize(std::max<std::size_t>(size_, text.size()));
  row.add(text);
}

}  // namespace tidemark::mysql
