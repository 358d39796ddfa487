// The input is events without their headers, each after a byte for its type and one for its length.
#include <cstdlib>

#include "sources/mysql/binlog/decoder.h"

namespace tidemark {
namespace {

void decode(std::string_view input) {
  const mysql::Shape shape{{.name = "a", .type = "int unsigned"},
                           {.name = "b", .type = R"(enum('x','it''s','\\'))", .charset = "utf8mb4"},
                           {.name = "c", .type = "varchar(9)", .charset = "gbk"},
                           {.name = "d", .type = "binary(4)"}};
  Recording recording;
  mysql::BinlogDecoder decoder;
  decoder.add({.schema = "s",
               .table = "t",
               .shape = shape,
               .final_shape = {shape[0]},
               .recording = &recording});
  try {
    for (LittleEndian in(input); !in.rest().empty();) {
      std::string event(19, '\0');
      event[4] = in.read<char>();
      decoder.decode(event.append(in.take(in.read<std::uint8_t>())));
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what came before it is still read.
  }
  recording.rewind();
  SpelledRow values;
  std::size_t width = 0;
  for (Recording::Entry entry; recording.next(entry);) {
    entry.after.unpack(values);
    if (entry.kind == Recording::Entry::Kind::Heading) width = values.size();
    if (!values.empty() && values.size() != width) std::abort();
  }
}

}  // namespace
}  // namespace tidemark

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tidemark::decode({reinterpret_cast<const char*>(data), size});
  return 0;
}
