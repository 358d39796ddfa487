// The input is messages, each after a byte with its length. Their values are decoded as every type.
#include "sources/postgres/pgoutput.h"

#include "rows/batch_builder.h"
#include "rows/bytes.h"
#include "sources/postgres/spelling.h"

namespace tidemark {
namespace {

void decode_as_every_type(std::string_view text) {
  for (std::uint8_t code = 0; code < 2 * std::to_underlying(Kind::Other); ++code) {
    const Column column{.name = "c",
                        .type = {.kind = static_cast<Kind>(code / 2),
                                 .precision = 38,
                                 .scale = 4,
                                 .list = code % 2 == 1}};
    BatchBuilder builder({column});
    try {
      postgres::spelling().decode(text, column, builder.column(0));
    } catch (const Error&) {
      continue;
    }
  }
}

void decode(std::string_view input) {
  Recording recording;
  postgres::PgOutputDecoder decoder({{.table = 1,
                                      .recording = &recording,
                                      .wants = [](const auto&) { return true; },
                                      .listening = true}});
  try {
    for (BigEndian in(input); !in.rest().empty();) decoder.decode(in.take(in.read<std::uint8_t>()));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what came before it is still read.
  }
  recording.rewind();
  SpelledRow values;
  for (Recording::Entry entry; recording.next(entry);) {
    entry.after.unpack(values);
    for (const Spelled& value : values) {
      if (!value.text.empty()) decode_as_every_type(value.text);
    }
  }
}

}  // namespace
}  // namespace tidemark

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tidemark::decode({reinterpret_cast<const char*>(data), size});
  return 0;
}
