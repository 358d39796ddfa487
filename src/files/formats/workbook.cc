#include "files/formats/workbook.h"

#include <fmt/format.h>
#include <minizip/unzip.h>

#include <cmath>
#include <map>

#include "base/interrupt.h"
#include "files/input.h"

namespace tidemark {
namespace {

using namespace std::chrono;

constexpr std::size_t kMostColumns = 16'384;

bool is_element(const XmlStream& xml, std::string_view name) {
  return xml.at(XML_READER_TYPE_ELEMENT) && xml.name() == name;
}

/// The text inside the current element, without its phonetic guides.
std::string text_inside(XmlStream& xml) {
  std::string text;
  if (xml.name() == "t" || xml.name() == "v") {
    xml.each_inside([&] { text += xml.value(); });
  } else if (xml.name() != "rPh") {
    xml.each_inside([&] { text += xml.at(XML_READER_TYPE_ELEMENT) ? text_inside(xml) : ""; });
  } else {
    xml.each_inside([] {});
  }
  return text;
}

bool is_date_format(std::string_view code) {
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] == '"' || code[at] == '[') {
      at = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
    } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      ++at;
    } else if (std::string_view("ydhmsYDHMS").contains(code[at])) {
      return true;
    }
  }
  return false;
}

bool is_built_in_date(std::int64_t id) {
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) ||
         (id >= 50 && id <= 58);
}

/// `C7` is in column 2.
std::size_t column_of(std::string_view reference) {
  std::size_t column = 0;
  for (const char letter : reference.substr(0, 3)) {
    if (letter >= 'A' && letter <= 'Z') column = (column * 26) + (letter - 'A') + 1;
  }
  return column - 1;
}

}  // namespace

Workbook::Workbook(const FileInput& input)
    : input_(input), file_(unpacked(input)), zip_(unzOpen64(file_.path.c_str()), unzClose) {
  const std::string sheet = find_sheet();
  read_styles();
  read_strings();
  sheet_ = open_part(sheet, true);
}

std::unique_ptr<XmlStream> Workbook::open_part(const std::string& name, bool required) {
  const auto damaged = [this] {
    return input_.error(0, "this is not an xlsx workbook, or not a whole one",
                        "Save it as .xlsx, without a password.");
  };
  if (zip_) unzCloseCurrentFile(zip_.get());
  if (!zip_ || unzLocateFile(zip_.get(), name.c_str(), 2) != UNZ_OK ||
      unzOpenCurrentFile(zip_.get()) != UNZ_OK) {
    if (required) throw damaged();
    return nullptr;
  }
  unz_file_info64 info{};
  unzGetCurrentFileInfo64(zip_.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0);
  limit_unpacking(input_, static_cast<std::int64_t>(info.uncompressed_size));
  return std::make_unique<XmlStream>(input_, [this, damaged](char* buffer, std::size_t size) {
    throw_if_interrupted();
    const int count = unzReadCurrentFile(zip_.get(), buffer, static_cast<std::uint32_t>(size));
    if (count < 0) throw damaged();
    limit_unpacking(input_, unpacked_ += count);
    return static_cast<std::size_t>(count);
  });
}

std::string Workbook::find_sheet() {
  Names names;
  Names ids;
  std::optional<std::size_t> chosen;
  for (const auto xml = open_part("xl/workbook.xml", true); xml->next_element();) {
    if (xml->name() == "workbookPr")
      counts_from_1904_ = contains({"1", "true"}, xml->attribute("date1904"));
    if (xml->name() != "sheet") continue;
    if (!chosen && !fold_case(xml->attribute("state")).contains("hidden")) chosen = names.size();
    names.push_back(xml->attribute("name"));
    ids.push_back(xml->attribute("id"));
  }
  const std::string& wanted = input_.layout->sheet;
  if (!wanted.empty()) chosen = find_name(names, wanted);
  if (!chosen)
    throw input_.error(0, fmt::format("it has no sheet '{}'", wanted), suggest(wanted, names));
  for (const auto xml = open_part("xl/_rels/workbook.xml.rels", true); xml->next_element();) {
    if (xml->attribute("Id") != ids[*chosen]) continue;
    const std::string target = xml->attribute("Target");
    return target.starts_with('/') ? target.substr(1) : "xl/" + target;
  }
  return {};
}

void Workbook::read_styles() {
  std::map<std::string, std::string> codes;
  for (const auto xml = open_part("xl/styles.xml", false); xml && xml->next_element();) {
    if (xml->name() == "numFmt")
      codes.emplace(xml->attribute("numFmtId"), xml->attribute("formatCode"));
    if (xml->name() != "cellXfs") continue;
    xml->each_inside([&] {
      if (!is_element(*xml, "xf")) return;
      const std::string id = xml->attribute("numFmtId");
      const std::string& code = codes[id];
      styles_.push_back(
          {.is_date =
               code.empty() ? is_built_in_date(parse_number(id).value_or(0)) : is_date_format(code),
           .padded_to = code.find_first_not_of('0') == std::string::npos ? code.size() : 0});
    });
  }
}

void Workbook::read_strings() {
  constexpr std::size_t kMostBytes = 500'000'000;
  std::size_t bytes = 0;
  for (const auto xml = open_part("xl/sharedStrings.xml", false); xml && xml->next_element();) {
    if (xml->name() != "si") continue;
    bytes += strings_.emplace_back(unescape_xml(text_inside(*xml))).size() + sizeof(std::string);
    if (bytes > kMostBytes)
      throw input_.error(0, "its texts exceed the limit of 500 MB", "Deliver it as CSV.");
  }
}

std::string Workbook::number_text(const std::string& value, std::size_t style) const {
  const auto [is_date, padded_to] = style < styles_.size() ? styles_[style] : Style{};
  const auto number = parse_number<double>(value);
  if (!number) return value;
  constexpr double kLastDay = 2'958'466;
  if (!is_date || *number < 0 || *number >= kLastDay) {
    return fmt::format("{:0>{}}", parse_number(value) ? value : fmt::format("{:.15g}", *number),
                       *number < 0 ? 0 : padded_to);
  }
  const Duration time = round<milliseconds>(duration<double, days::period>{*number});
  if (*number < 1) return format_time_of_day(time);
  // The count from 1900 includes a 29 February that never was.
  const local_days from_1900 = local_days{1899y / 12 / 30} + days{*number < 60 ? 1 : 0};
  const std::string text =
      format_time((counts_from_1904_ ? local_days{1904y / 1 / 1} : from_1900) + time, ' ');
  return time % days{1} == 0us ? text.substr(0, text.find(' ')) : text;
}

void Workbook::read_cell(SheetRow& row) {
  XmlStream& xml = *sheet_;
  const std::string reference = xml.attribute("r");
  const std::string type = xml.attribute("t");
  const std::size_t style = parse_number<std::size_t>(xml.attribute("s")).value_or(0);
  const std::size_t column = reference.empty() ? row.texts.size() : column_of(reference);
  bool has_formula = false;
  std::string text;
  xml.each_inside([&] {
    has_formula |= is_element(xml, "f");
    if (is_element(xml, "v") || is_element(xml, "is")) text = text_inside(xml);
  });
  const std::size_t shared = type == "s" ? parse_number<std::size_t>(text).value_or(0) : 0;
  if (column >= kMostColumns || (type == "s" && shared >= strings_.size())) {
    throw input_.error(row.number, "the workbook is damaged", "Save it again.");
  }
  if (type == "e" || (has_formula && text.empty() && type != "str")) row.faulty = column;
  row.texts.resize(std::max(row.texts.size(), column + 1));
  row.forms.resize(row.texts.size());
  if (type == "s" || type == "str" || type == "inlineStr") {
    row.texts[column] = type == "s" ? strings_[shared] : unescape_xml(text);
  } else if (!text.empty()) {
    row.texts[column] = type == "b" ? fmt::to_string(text == "1") : number_text(text, style);
    row.forms[column] = Field::Form::Machine;
  }
}

bool Workbook::next(SheetRow& row) {
  while (sheet_->next_element()) {
    if (sheet_->name() != "row") continue;
    row = {.number = parse_number(sheet_->attribute("r")).value_or(row.number + 1)};
    sheet_->each_inside([&] {
      if (is_element(*sheet_, "c")) read_cell(row);
    });
    while (!row.texts.empty() && trim_blanks(row.texts.back()).empty()) row.texts.pop_back();
    if (!row.texts.empty() || row.faulty) return true;
  }
  return false;
}

}  // namespace tidemark
