#include "files/reader.h"

#include <fmt/format.h>

#include "files/formats/formats.h"
#include "files/typed_rows.h"

namespace tidemark {

Error FileInput::error(std::int64_t line, const std::string& problem,
                       const std::string& remedy) const {
  return {Fault::Data,
          fmt::format("{}{}: {}", name, line > 0 ? fmt::format(", line {}", line) : "", problem),
          remedy};
}

bool same_field(std::string_view left, std::string_view right) {
  const auto plain = [](std::string_view name) {
    std::string letters = fold_case(trim_blanks(name));
    for (std::size_t at = 0; (at = letters.find("\u00A0")) != std::string::npos;)
      letters.replace(at, 2, " ");
    std::string words;
    for (const char letter : letters) {
      const bool gap = std::string_view(" _-\t\r\n").contains(letter);
      if (!gap || !words.ends_with(' ')) words += gap ? ' ' : letter;
    }
    return words;
  };
  return left == right || plain(left) == plain(right);
}

std::unique_ptr<FileReader> open_reader(const FileInput& input) {
  switch (input.layout->format.value_or(FileName(input.name).format)) {
    case FileFormat::Parquet: return open_parquet(input);
    case FileFormat::Fixed: return typed_rows(input, open_fixed);
    case FileFormat::Jsonl: return typed_rows(input, open_json);
    case FileFormat::Xml: return typed_rows(input, open_xml);
    case FileFormat::Xlsx: return typed_rows(input, open_xlsx);
    case FileFormat::Csv: return typed_rows(input, open_delimited);
  }
  std::unreachable();
}

}  // namespace tidemark
