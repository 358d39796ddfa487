#include "cli/printer.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

namespace tidemark {
namespace {

/// Calls `visit` with each character and its bytes. A byte that is not UTF-8 is a negative one.
void for_each_character(std::string_view text, auto visit) {
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.begin()),
                                       std::ssize(text), &character);
    const std::string_view bytes = text.substr(0, std::max<utf8proc_ssize_t>(size, 1));
    visit(size < 0 ? -1 : character, bytes);
    text.remove_prefix(bytes.size());
  }
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for_each_character(
      text, [&](int character, std::string_view) { width += utf8proc_charwidth(character); });
  return width;
}

std::string table_text(const Cell& cell) {
  if (cell.null()) return "";
  std::string text = printable(cell.text);
  if (cell.form == Cell::Form::Time) std::ranges::replace(text, 'T', ' ');
  return text;
}

void print_csv(const Row& row) { fmt::println("{}", csv_line(row)); }

Row header_of(const Names& columns) {
  Row header;
  for (const std::string& name : columns) header.push_back(Cell::of(name));
  return header;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for_each_character(text, [&](int character, std::string_view bytes) {
    if (character >= 0 && utf8proc_category(character) != UTF8PROC_CATEGORY_CC) {
      shown += bytes;
    } else {
      const std::string quoted = fmt::format("{:?}", bytes);
      shown += quoted.substr(1, quoted.size() - 2);
    }
  });
  return shown;
}

Printer::Printer(Format format, Names columns) : format_(format), columns_(std::move(columns)) {
  if (format_ == Format::Csv) print_csv(header_of(columns_));
  if (format_ != Format::Json) return;
  // An object cannot hold two members of one name.
  Names distinct;
  for (const std::string& column : columns_) {
    std::string name = column;
    for (int n = 1; std::ranges::contains(distinct, name); ++n)
      name = fmt::format("{}_{}", column, n);
    distinct.push_back(name);
  }
  std::ranges::transform(distinct, columns_.begin(),
                         [](const auto& name) { return Cell::of(name).json(); });
}

void Printer::add(Rows rows) {
  for (Row& row : rows) {
    if (format_ == Format::Table) {
      waiting_.push_back(std::move(row));
    } else if (format_ == Format::Csv) {
      print_csv(row);
    } else {
      Names members;
      for (std::size_t i = 0; i < row.size(); ++i)
        members.push_back(columns_[i] + ": " + row[i].json());
      fmt::print("{}\n  {{{}}}", std::exchange(any_, true) ? "," : "[", join(members));
    }
  }
}

void Printer::finish() {
  if (format_ == Format::Table) print_table();
  if (format_ == Format::Json) fmt::println("{}", any_ ? "\n]" : "[]");
  if (std::fflush(stdout) != 0) throw Error(Fault::Warehouse, "cannot write to standard output");
}

void Printer::print_table() const {
  const Row header = header_of(columns_);
  std::vector<std::size_t> widths;
  std::vector<bool> numeric(header.size());
  for (const Cell& cell : header) widths.push_back(display_width(table_text(cell)));
  for (const Row& row : waiting_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(table_text(row[i])));
      if (row[i].form == Cell::Form::Number) numeric[i] = true;
    }
  }
  const auto print = [&](const Row& row) {
    Names cells;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string text = table_text(row[i]);
      const std::string padding(widths[i] - display_width(text), ' ');
      cells.push_back(numeric[i] ? padding + text : text + padding);
    }
    const std::string line = join(cells, "  ");
    fmt::println("{}", line.substr(0, line.find_last_not_of(' ') + 1));
  };
  Row rule;
  for (const std::size_t width : widths) rule.push_back(Cell::of(std::string(width, '-')));
  print(header);
  print(rule);
  for (const Row& row : waiting_) print(row);
}

}  // namespace tidemark
