#include <fmt/format.h>

#include "files/formats/formats.h"
#include "files/formats/xml_stream.h"
#include "files/input.h"

namespace tidemark {
namespace {

const char* declared_encoding(const FileLayout& layout) {
  return same_name(layout.encoding, "UTF-8") ? nullptr : layout.encoding.c_str();
}

class Xml final : public RecordReader {
 public:
  explicit Xml(const FileInput& input)
      : input_(input),
        bytes_(input),
        xml_(
            input, [this](char* buffer, std::size_t size) { return read_bounded(buffer, size); },
            declared_encoding(*input.layout)),
        fields_(slots) {
    records_name_fields = true;
    opening = "<rejects>\n";
    closing = "</rejects>";
  }

  bool next(Record& record) override {
    if (!next_record()) return false;
    node_ = xmlTextReaderExpand(xml_.reader());
    if (node_ == nullptr) {
      while (xml_.next()) {  // Until it comes to the fault.
      }
      throw input_.error(0, "this is not well-formed XML", "Mend the file.");
    }
    fields_.clear();
    problem_.clear();
    collect(*node_, "", xml_.depth());
    record = {.fields = fields_.fields(), .problem = problem_, .fields_in_place = problem_.empty()};
    return true;
  }

  Origin origin() override {
    const std::unique_ptr<xmlChar, xmlFreeFunc> text(xmlTextReaderReadOuterXml(xml_.reader()),
                                                     xmlFree);
    // An element has 16 bits for its line, but the text before it knows where it ended.
    constexpr std::int64_t kLastLine = 65'535;
    return {.line = node_->line < kLastLine ? node_->line : std::max(text_line_, kLastLine),
            .raw = std::string(XmlStream::view(text.get()))};
  }

 private:
  std::size_t read_bounded(char* buffer, std::size_t size) {
    record_bytes_ += size;
    if (record_bytes_ <= kLongestRecord) return bytes_.read(buffer, size);
    throw input_.error(
        0, fmt::format("a record is longer than {} MB, which is the limit", kLongestRecord >> 20),
        "Name the element of one row in `record`.");
  }

  bool next_record() {
    if (node_ != nullptr) xml_.each_inside([] {});
    const std::string& wanted = input_.layout->record;
    while (xml_.next()) {
      if (xml_.at_text()) text_line_ = xmlGetLineNo(xmlTextReaderCurrentNode(xml_.reader()));
      if (!xml_.at(XML_READER_TYPE_ELEMENT)) continue;
      record_bytes_ = 0;
      if (wanted.empty() ? xml_.depth() == 1
                         : same_name(xml_.name(), wanted.substr(wanted.find(':') + 1)))
        return true;
      if (xml_.depth() > 0 && others_.size() < kMostNamed && !contains(others_, xml_.name()))
        others_.emplace_back(xml_.name());
    }
    if (node_ == nullptr && !others_.empty()) {
      throw input_.error(0, fmt::format("it has no element '{}', which `record` names", wanted),
                         suggest(wanted, others_));
    }
    return false;
  }

  void add(const std::string& name, std::string_view text, bool exact) {
    if (fields_.add(name, {.text = exact ? text : trim_blanks(text),
                           .form = exact ? Field::Form::Quoted : Field::Form::Bare}))
      return;
    problem_ = fmt::format("field {} is there twice; if it is a row, name it in `record`", name);
  }

  /// `path` is the element's own field name, and empty for the record.
  void collect(const xmlNode& element, const std::string& path, int depth) {
    const auto name_of = [&](const xmlChar* name) {
      return (path.empty() ? "" : path + ".") + unescape_xml(XmlStream::view(name));
    };
    bool exact = false;
    for (const xmlAttr* each = element.properties; each != nullptr; each = each->next) {
      const std::string_view value =
          each->children == nullptr ? "" : XmlStream::view(each->children->content);
      const std::string_view space = each->ns == nullptr ? "" : XmlStream::view(each->ns->href);
      exact |= XmlStream::view(each->name) == "space" && value == "preserve";
      if (!space.starts_with("http://www.w3.org/")) add(name_of(each->name), value, false);
    }
    std::string text;
    bool has_elements = false;
    // What is nested too deeply, or an entity, fails the file as the stream passes over it.
    for (const xmlNode* child = element.children; child != nullptr && depth <= kDeepestNesting;
         child = child->next) {
      if (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE)
        text += XmlStream::view(child->content);
      if (child->type != XML_ELEMENT_NODE) continue;
      has_elements = true;
      collect(*child, name_of(child->name), depth + 1);
    }
    if (!trim_blanks(text).empty() || (!has_elements && !path.empty())) {
      add(path.empty() ? name_of(element.name) : path, text, exact);
    }
  }

  static constexpr std::size_t kMostNamed = 20;

  const FileInput& input_;
  ByteInput bytes_;
  std::size_t record_bytes_ = 0;
  XmlStream xml_;
  NamedFields fields_;
  const xmlNode* node_ = nullptr;
  std::int64_t text_line_ = 0;
  std::string problem_;
  Names others_;  // Elements that are no records.
};

}  // namespace

std::unique_ptr<RecordReader> open_xml(const FileInput& input) {
  return std::make_unique<Xml>(input);
}

}  // namespace tidemark
