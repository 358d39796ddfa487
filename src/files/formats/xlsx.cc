#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "files/formats/formats.h"
#include "files/formats/workbook.h"
#include "files/header.h"
#include "rows/cells.h"

namespace tidemark {
namespace {

std::string as_csv(const Names& texts, std::size_t width) {
  Row row(std::max(width, texts.size()));
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (!texts[i].empty()) row[i] = Cell::of(texts[i]);
  }
  return csv_line(row);
}

class Xlsx final : public RecordReader {
 public:
  explicit Xlsx(const FileInput& input) : workbook_(input) {
    std::vector<Names> first_rows;
    std::size_t width = 0;
    while (first_rows.size() < kRowsSearched && workbook_.next(row_)) {
      if (row_.number <= input.layout->skip) continue;
      width = std::max(width, first_rows.emplace_back(row_.texts).size());
      waiting_.push_back(row_);
    }
    for (Names& row : first_rows) row.resize(width);
    if (!input.layout->header || first_rows.empty()) {
      number_slots(input, width, *this);
      return;
    }
    const auto header = find_header(input, first_rows);
    if (!header) throw no_header(input, first_rows);
    name_slots(input, first_rows[*header], *this);
    opening = as_csv(first_rows[*header], width) + "\n";
    header_ = waiting_[*header].texts;
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(*header) + 1);
  }

  bool next(Record& record) override {
    do {
      if (!waiting_.empty()) {
        row_ = std::move(waiting_.front());
        waiting_.pop_front();
      } else if (!workbook_.next(row_)) {
        return false;
      }
    } while (header_.size() > 1 && row_.texts == header_);
    fields_.clear();
    for (std::size_t i = 0; i < row_.texts.size(); ++i)
      fields_.push_back({.text = row_.texts[i], .form = row_.forms[i]});
    record.fields = fields_;
    if (const std::size_t found = std::max(fields_.size(), row_.faulty.value_or(0) + 1);
        found > slots.size()) {
      record.problem = fmt::format("expected {} fields, found {}", slots.size(), found);
    } else if (const auto faulty = row_.faulty) {
      record.problem = fmt::format("field {}: its formula has no value", slots[*faulty]);
    }
    return true;
  }

  Origin origin() override {
    return {.line = row_.number, .raw = as_csv(row_.texts, slots.size())};
  }

 private:
  Workbook workbook_;
  std::deque<SheetRow> waiting_;  // Read in search of the header.
  Names header_;
  SheetRow row_;
  std::vector<Field> fields_;
};

}  // namespace

std::unique_ptr<RecordReader> open_xlsx(const FileInput& input) {
  return std::make_unique<Xlsx>(input);
}

}  // namespace tidemark
