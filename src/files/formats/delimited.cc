// Arrow's parser splits a block of lines at once, but tells neither line numbers nor raw text.
// So a block is gone over again, a record at a time, only where one of its records fails.
#include <arrow/csv/parser.h>
#include <fmt/format.h>

#include <algorithm>

#include "files/formats/formats.h"
#include "files/formats/quotes.h"
#include "files/header.h"
#include "files/input.h"
#include "rows/arrow_support.h"

namespace tidemark {
namespace {

constexpr std::string_view kLineEnds = "\r\n";

/// Some records, split into fields.
class Block {
 public:
  /// Takes the whole records at the start of `text`. False if one has not `width` fields.
  bool parse(std::string_view text, char delimiter, int width, int most_rows) {
    auto options = arrow::csv::ParseOptions::Defaults();
    options.delimiter = delimiter;
    options.newlines_in_values = true;
    parser_ = std::make_unique<arrow::csv::BlockParser>(options, width, -1, most_rows);
    std::uint32_t used = 0;
    const bool parsed = parser_->Parse(text, &used).ok();
    bytes = parsed ? used : 0;
    rows = parsed ? parser_->num_rows() : 0;
    width_ = rows == 0 ? 0 : parser_->num_cols();
    fields_.resize(rows * width_);
    for (std::size_t column = 0; column < width_; ++column) {
      std::size_t at = column;
      must(parser_->VisitColumn(static_cast<int>(column),
                                [&](const std::uint8_t* data, std::uint32_t size, bool quoted) {
                                  fields_[std::exchange(at, at + width_)] = {
                                      .text = {reinterpret_cast<const char*>(data), size},
                                      .form = quoted ? Field::Form::Quoted : Field::Form::Bare};
                                  return arrow::Status::OK();
                                }));
    }
    return parsed;
  }

  /// Takes the first record, whatever its width, and the empty lines before it.
  void parse_one(std::string_view text, char delimiter) {
    const std::size_t start = std::min(text.find_first_not_of(kLineEnds), text.size());
    // The parser's effort grows with what it is shown.
    for (std::size_t shown = 256;; shown *= 4) {
      parse(text.substr(start, shown), delimiter, -1, 1);
      if (rows > 0 || start + shown >= text.size()) break;
    }
    bytes += start;
  }

  [[nodiscard]] std::span<const Field> row(std::size_t index) const {
    return std::span(fields_).subspan(index * width_, width_);
  }

  std::size_t rows = 0;
  std::size_t bytes = 0;

 private:
  std::unique_ptr<arrow::csv::BlockParser> parser_;
  std::vector<Field> fields_;
  std::size_t width_ = 0;
};

/// The first rows as one delimiter would split them.
struct Attempt {
  Attempt(const FileInput& input, std::string_view text, char by) : delimiter(by) {
    Block block;
    for (std::size_t at = 0; rows.size() < kRowsSearched; ends.push_back(at += block.bytes)) {
      block.parse_one(text.substr(at), delimiter);
      if (block.rows == 0) break;
      Names& cells = rows.emplace_back();
      for (const Field& field : block.row(0)) cells.emplace_back(field.text);
    }
    if (input.layout->header) header = find_header(input, rows);
    const UsualWidth usual(rows);
    const std::size_t declared = input.layout->fields.size();
    width = header ? rows[*header].size() : usual.fields;
    const bool fits =
        input.layout->header ? header.has_value() : declared == 0 || width == declared;
    merit = {fits, width > 1 && usual.fields > 1 ? usual.rows : 0, width};
  }

  char delimiter;
  std::vector<Names> rows;
  std::vector<std::size_t> ends;
  std::optional<std::size_t> header;
  std::size_t width = 0;
  std::tuple<bool, std::size_t, std::size_t> merit;
};

class Delimited final : public RecordReader {
 public:
  explicit Delimited(const FileInput& input) : input_(input), text_(input) {
    while (text_.lines_in(text_.window()) < 2 && text_.window().size() <= kLongestRecord &&
           text_.widen()) {
    }
    const Attempt best = best_attempt();
    delimiter_ = best.delimiter;
    opening = text_.skipped();
    if (best.header) {
      header_ = best.rows[*best.header];
      name_slots(input, header_, *this);
      opening += text_.window().substr(0, best.ends[*best.header]);
      header_is_quoted_ = opening.contains(delimited(header_.front(), '"'));
      text_.consume(best.ends[*best.header]);
    } else if (input.layout->header && !best.rows.empty() && !input.layout->fields.empty()) {
      throw no_header(input, best.rows);
    } else {
      number_slots(input, input.layout->header ? 0 : best.width, *this);
    }
  }

  bool next(Record& record) override {
    do {
      if (++row_ >= block_.rows && !load_block(record)) return false;
      if (!record.problem.empty()) return true;
      record.fields = block_.row(row_);
    } while (is_filler(record.fields));
    const std::size_t count = record.fields.size();
    if (count > slots.size() ||
        (count < slots.size() - trailing_latent() && !input_.layout->keeps_short_rows)) {
      record.problem = fmt::format("expected {} fields, found {}", slots.size(), count);
      record.fields_in_place = false;
    }
    return true;
  }

  Origin origin() override {
    const std::string_view text = text_.window().substr(0, block_.bytes);
    std::string_view raw = text;
    for (Block one; block_.rows > 1 && passed_rows_ <= row_; ++passed_rows_) {
      one.parse_one(text.substr(passed_bytes_), delimiter_);
      raw = text.substr(passed_bytes_, one.bytes);
      passed_bytes_ += one.bytes;
      passed_lines_ += text_.lines_in(raw);
    }
    raw.remove_prefix(std::min(raw.find_first_not_of(kLineEnds), raw.size()));
    const std::int64_t lines = block_.rows > 1 ? passed_lines_ : text_.lines_in(text);
    return {.line = text_.line() + lines - text_.lines_in(raw),
            .raw = std::string(raw.substr(0, raw.find_last_not_of(kLineEnds) + 1))};
  }

 private:
  [[nodiscard]] Attempt best_attempt() const {
    std::string candidates = FileName(input_.name).tabs ? "\t,;|" : ",;\t|";
    if (const auto given = input_.layout->delimiter) candidates = *given;
    std::vector<Attempt> attempts;
    for (const char delimiter : candidates)
      attempts.emplace_back(input_, text_.window(), delimiter);
    return *std::ranges::max_element(attempts, {}, &Attempt::merit);
  }

  /// A header may end in a delimiter where the rows do not.
  [[nodiscard]] std::size_t trailing_latent() const {
    std::size_t count = 0;
    while (count < latent.size() &&
           latent[latent.size() - 1 - count] == slots[slots.size() - 1 - count])
      ++count;
    return count;
  }

  /// An empty row, or the header again, as in files that were joined end to end.
  [[nodiscard]] bool is_filler(std::span<const Field> fields) const {
    // Quotes that the header does without are meant.
    if (!header_is_quoted_ && fields.front().form == Field::Form::Quoted) return false;
    const auto is_empty = [](const Field& field) { return trim_blanks(field.text).empty(); };
    return (!input_.layout->keeps_empty_rows && std::ranges::all_of(fields, is_empty)) ||
           (fields.size() > 1 && std::ranges::equal(fields, header_, {}, &Field::text));
  }

  bool load_block(Record& record) {
    row_ = passed_rows_ = passed_bytes_ = 0;
    passed_lines_ = 0;
    do {
      text_.consume(block_.bytes);
      careful_bytes_ -= std::min(careful_bytes_, block_.bytes);
      const std::string_view text = text_.window();
      if (careful_bytes_ == 0 && !parse_at_once(text)) careful_bytes_ = text.size();
      if (careful_bytes_ > 0) {
        if (const auto stray = parse_with_care(text)) {
          return reject_line(
              *stray, R"(text follows a closing quote; inside quotes, write " as "")", record);
        }
      }
      if (block_.rows > 0) return true;
    } while (block_.bytes > 0 || (text_.window().size() <= kLongestRecord && text_.widen()));
    return !text_.window().empty() && reject_line(0, "a quote is opened and never closed", record);
  }

  bool parse_at_once(std::string_view text) {
    return block_.parse(text, delimiter_, std::max(static_cast<int>(slots.size()), 1),
                        arrow::csv::kMaxParserNumRows) &&
           !find_loose_quote(text.substr(0, block_.bytes), delimiter_);
  }

  /// Takes one record. Returns where it has a stray quote, if it has.
  std::optional<std::size_t> parse_with_care(std::string_view text) {
    block_.parse_one(text, delimiter_);
    const std::size_t bytes = block_.bytes;
    std::string tidy;
    const auto stray = tighten_quotes(text.substr(0, bytes), delimiter_, tidy);
    if (!stray && tidy.size() < bytes) block_.parse_one(tidy, delimiter_);
    block_.bytes = bytes;
    return stray;
  }

  /// The record is cut off where the line with the stray quote ends. Reading goes on after it.
  bool reject_line(std::size_t quote, const std::string& problem, Record& record) {
    const std::size_t end = text_.window().find_first_of(kLineEnds, quote);
    if (end == std::string_view::npos) throw text_.too_long();
    block_.rows = 0;
    block_.bytes = end + 1;
    record = {.problem = problem, .fields_in_place = false};
    return true;
  }

  const FileInput& input_;
  TextInput text_;
  char delimiter_ = ',';
  Names header_;
  bool header_is_quoted_ = false;
  Block block_;  // It lies at the start of the window.
  std::size_t row_ = 0;
  std::size_t careful_bytes_ = 0;  // How much is still to be read a record at a time.
  // How far origin() has gone over the block.
  std::size_t passed_rows_ = 0;
  std::size_t passed_bytes_ = 0;
  std::int64_t passed_lines_ = 0;
};

}  // namespace

std::unique_ptr<RecordReader> open_delimited(const FileInput& input) {
  return std::make_unique<Delimited>(input);
}

}  // namespace tidemark
