#include <fmt/format.h>
#include <simdjson.h>

#include "files/formats/formats.h"
#include "files/input.h"

namespace tidemark {
namespace {

using simdjson::ondemand::json_type;

constexpr std::string_view kWhitespace = " \t\r\n";

bool is_number(std::string_view text) {
  return parse_number<double>(text) || parse_number<long double>(text);  // The first is far faster.
}

/// Finds where a value ends, across calls with ever more of its text.
class ValueScanner {
 public:
  /// The size of the object, array or other value that starts `text`; nothing if it goes on.
  std::optional<std::size_t> size_in(std::string_view text) {
    for (; at_ < text.size(); ++at_) {
      const char letter = text[at_];
      if (in_string_) {
        if (letter == '\\') ++at_;
        in_string_ = letter != '"';
      } else if (letter == '"') {
        in_string_ = true;
      } else if (letter == '{' || letter == '[') {
        deepest = std::max(deepest, ++depth_);
      } else if (depth_ == 0 && (letter == ',' || letter == ']')) {
        return at_;
      } else if ((letter == '}' || letter == ']') && --depth_ <= 0) {
        return at_ + 1;
      }
    }
    return std::nullopt;
  }

  int deepest = 0;

 private:
  std::size_t at_ = 0;
  int depth_ = 0;
  bool in_string_ = false;
};

class Json final : public RecordReader {
 public:
  explicit Json(const FileInput& input) : input_(input), text_(input), fields_(slots) {
    records_name_fields = true;
    in_array_ = skip(kWhitespace) && text_.window().starts_with('[');
    // An object that opens on a line of its own is laid out over several.
    spans_lines_ =
        in_array_ || text_.window().starts_with("{\n") || text_.window().starts_with("{\r");
    opening = text_.skipped() + (in_array_ ? "[\n" : "");
    if (!in_array_) return;
    closing = "]";
    text_.consume(1);
  }

  bool next(Record& record) override {
    if (!(spans_lines_ ? next_value() : next_line())) return false;
    fields_.clear();
    padded_.reserve(raw_.size() + simdjson::SIMDJSON_PADDING);
    padded_ = raw_;
    try {
      record.problem = read_object();
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::DEPTH_ERROR) throw too_deep();
      record.problem = error.error() == simdjson::INCORRECT_TYPE ? "it is not a JSON object"
                                                                 : "it is not valid JSON";
    }
    record.fields = fields_.fields();
    record.fields_in_place = record.problem.empty();
    return true;
  }

  Origin origin() override { return {.line = line_, .raw = std::string(raw_)}; }

 private:
  /// False at the end of the file.
  bool skip(std::string_view letters) {
    do {
      text_.consume(std::min(text_.window().find_first_not_of(letters), text_.window().size()));
    } while (text_.window().empty() && text_.widen());
    return !text_.window().empty();
  }

  bool next_line() {
    do {
      line_ = text_.line();
      const auto line = text_.next_line();
      if (!line) return false;
      raw_ = *line;
    } while (trim_blanks(raw_).empty());
    return true;
  }

  bool next_value() {
    const bool more = skip(" \t\r\n,");
    line_ = text_.line();
    if (!more && in_array_) throw unfinished();
    if (!more) return false;
    if (text_.window().starts_with(']')) {
      text_.consume(1);
      if (!std::exchange(in_array_, false) || skip(kWhitespace)) {
        throw input_.error(line_, "there is more than one array of objects",
                           "Deliver one array, or an object on each line.");
      }
      return false;
    }
    ValueScanner scanner;
    std::optional<std::size_t> size;
    while (!(size = scanner.size_in(text_.window())) && scanner.deepest <= kDeepestNesting) {
      if (text_.window().size() > kLongestRecord) throw text_.too_long();
      if (!text_.widen()) throw unfinished();
    }
    if (!size || scanner.deepest > kDeepestNesting) throw too_deep();
    raw_ = text_.window().substr(0, *size);
    text_.consume(*size);
    return true;
  }

  [[nodiscard]] Error unfinished() const {
    return input_.error(line_, "the JSON ends before it is complete", "Deliver the whole file.");
  }

  [[nodiscard]] Error too_deep() const {
    return input_.error(
        line_,
        fmt::format("it is nested deeper than {} levels, which is the limit", kDeepestNesting),
        "Flatten the record.");
  }

  /// Reading on demand keeps all of a number's digits, but checks only what is asked for.
  Field field_of(simdjson::ondemand::value value) {
    const json_type type = value.type();
    if (type == json_type::string) return {.text = value.get_string(), .form = Field::Form::Quoted};
    const std::string_view text = trim_blanks(value.raw_json());
    if (type == json_type::number ? !is_number(text) : !is_valid(text)) {
      throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    }
    return type == json_type::null ? Field{} : Field{.text = text, .form = Field::Form::Machine};
  }

  bool is_valid(std::string_view text) {
    if (text == "null" || text == "true" || text == "false") return true;
    ValueScanner scanner;
    scanner.size_in(text);
    if (scanner.deepest >= kDeepestNesting) throw too_deep();
    const simdjson::error_code error = checker_.parse(text.begin(), text.size()).error();
    return error == simdjson::SUCCESS || error == simdjson::BIGINT_ERROR;
  }

  /// Returns the problem, if any.
  std::string read_object() {
    simdjson::ondemand::document document =
        parser_.iterate(padded_.data(), padded_.size(), padded_.capacity());
    for (simdjson::ondemand::field member : document.get_object()) {
      const std::string_view name = member.unescaped_key();
      if (name.empty() || name.contains('\0')) return "a field has no usable name";
      if (!fields_.add(name, field_of(member.value())))
        return fmt::format("field {} is there twice", name);
    }
    return document.at_end() ? "" : "it is not valid JSON";
  }

  const FileInput& input_;
  TextInput text_;
  NamedFields fields_;
  simdjson::ondemand::parser parser_;
  simdjson::dom::parser checker_;
  bool in_array_ = false;
  bool spans_lines_ = false;
  std::string_view raw_;
  std::string padded_;
  std::int64_t line_ = 0;
};

}  // namespace

std::unique_ptr<RecordReader> open_json(const FileInput& input) {
  return std::make_unique<Json>(input);
}

}  // namespace tidemark
