#include <fmt/format.h>

#include <algorithm>

#include "files/formats/formats.h"
#include "files/header.h"
#include "files/input.h"

namespace tidemark {
namespace {

/// Positions count the file's own bytes, so each field is cut out first and converted second.
class Fixed final : public RecordReader {
 public:
  explicit Fixed(const FileInput& input)
      : input_(input), text_(input, true), transcoder_(input.layout->encoding, "UTF-8") {
    number_slots(input, 0, *this);
    texts_.resize(slots.size());
    fields_.resize(slots.size());
    opening = whole(text_.skipped());
    if (input.layout->header && next_line()) opening += whole(line_) + "\n";
  }

  bool next(Record& record) override {
    if (!next_line()) return false;
    const bool is_ascii =
        std::ranges::all_of(line_, [](char byte) { return byte > '\0' && byte < '\x7F'; });
    for (std::size_t i = 0; const FieldSpec& field : input_.layout->fields) {
      std::string_view bytes =
          line_.substr(std::min(field.begin, line_.size()), field.end - field.begin);
      fields_[i].text = bytes;
      if (!is_ascii) {
        texts_[i].clear();
        transcoder_.convert(bytes, texts_[i]);
        fields_[i].text = texts_[i];
        if (!bytes.empty())
          record.problem =
              fmt::format("field {}: its position cuts through a character", field.name.text);
      }
      // Editors drop the blanks that end a line, but a number that is cut short is another number.
      const std::size_t needed = field.type.is(Kind::Text) ? field.begin + 1 : field.end;
      if (line_.size() < needed && !input_.layout->keeps_short_rows && record.problem.empty()) {
        record.problem = fmt::format("field {}: expected {} bytes, found {}", field.name.text,
                                     field.end, line_.size());
      }
      ++i;
    }
    record.fields = fields_;
    record.fields_in_place = record.problem.empty();
    return true;
  }

  Origin origin() override { return {.line = text_.line() - 1, .raw = whole(line_)}; }

 private:
  bool next_line() {
    while (const auto line = text_.next_line()) {
      line_ = *line;
      if (!trim_blanks(line_).empty()) return true;
    }
    return false;
  }

  std::string whole(std::string_view bytes) {
    std::string text;
    transcoder_.convert(bytes, text);
    if (bytes.empty()) return text;
    throw input_.error(text_.line() - 1, "these bytes are not " + input_.layout->encoding + " text",
                       "Give the feed the file's `encoding`.");
  }

  const FileInput& input_;
  TextInput text_;
  Transcoder transcoder_;
  std::string_view line_;
  Names texts_;
  std::vector<Field> fields_;
};

}  // namespace

std::unique_ptr<RecordReader> open_fixed(const FileInput& input) {
  return std::make_unique<Fixed>(input);
}

}  // namespace tidemark
