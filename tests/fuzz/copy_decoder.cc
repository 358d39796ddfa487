// The input is a column count, a byte for each column's type, and then the rows of a COPY.
#include "postgres/copy_decoder.h"

#include <arrow/record_batch.h>

#include <cstdlib>
#include <span>

namespace tidemark {
namespace {

Type type_for(std::uint8_t code) {
  Type type{.kind = static_cast<Kind>(code % 16)};
  if (type.kind == Kind::Decimal) {
    constexpr std::array kSizes{std::pair{10, 2}, std::pair{38, 0}, std::pair{38, 38},
                                std::pair{1, 0}, std::pair{38, 19}};
    const auto [precision, scale] = kSizes.at(code / 32 % kSizes.size());
    type = Type::decimal(precision, scale);
  }
  // The server vouches for the encoding of text, so the decoder does not.
  if (type.kind >= Kind::Text) type.kind = Kind::Blob;
  if (type.kind == Kind::Time) type.kind = Kind::BigInt;
  type.list = (code & 16) != 0;
  return type;
}

void decode(std::span<const std::uint8_t> input) {
  const std::size_t count = input.empty() ? 0 : (input[0] % 8) + 1;
  if (input.size() <= count) return;
  Columns columns;
  for (const std::uint8_t code : input.subspan(1, count)) {
    columns.push_back({.name = "c", .type = type_for(code)});
  }
  std::string data("PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19);
  data.append(input.begin() + 1 + static_cast<std::ptrdiff_t>(count), input.end());
  postgres::CopyDecoder decoder(columns);
  try {
    decoder.decode(data);
  } catch (const Error&) {
    return;
  }
  const Batch batch = decoder.take();
  if (batch && !batch->ValidateFull().ok()) std::abort();
}

}  // namespace
}  // namespace tidemark

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tidemark::decode({data, size});
  return 0;
}
