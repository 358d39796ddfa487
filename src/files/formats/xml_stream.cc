#include "files/formats/xml_stream.h"

#include <arrow/result.h>
#include <arrow/util/utf8.h>
#include <fmt/format.h>

namespace tidemark {

XmlStream::XmlStream(const FileInput& input, Bytes bytes, const char* encoding)
    : input_(input), bytes_(std::move(bytes)), reader_(nullptr, xmlFreeTextReader) {
  const auto read = [](void* context, char* buffer, int size) {
    auto& self = *static_cast<XmlStream*>(context);
    try {
      return static_cast<int>(self.bytes_(buffer, static_cast<std::size_t>(size)));
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  };
  const auto note = [](void* context, const xmlError* error) {
    auto& self = *static_cast<XmlStream*>(context);
    if (self.failure_ || error->level < XML_ERR_FATAL) return;
    const bool of_encoding =
        error->code == XML_ERR_INVALID_ENCODING || error->code == XML_ERR_UNSUPPORTED_ENCODING;
    // What follows is advice to programmers.
    std::string_view message = trim(error->message);
    if (message.contains(" XML_PARSE_")) message = message.substr(0, message.rfind(','));
    self.failure_ = std::make_exception_ptr(self.input_.error(
        error->line, fmt::format("this is not well-formed XML, or beyond a limit: {}", message),
        of_encoding ? "Give the feed the file's `encoding`."
                    : "Mend the file, and check that it arrived whole."));
  };
  reader_.reset(
      xmlReaderForIO(read, nullptr, this, nullptr, encoding,
                     XML_PARSE_NONET | XML_PARSE_NO_XXE | XML_PARSE_BIG_LINES | XML_PARSE_COMPACT));
  if (failure_) std::rethrow_exception(failure_);
  if (!reader_) throw std::bad_alloc();
  xmlTextReaderSetStructuredErrorHandler(reader(), note, this);
}

bool XmlStream::next() {
  const int status = xmlTextReaderRead(reader());
  if (failure_) std::rethrow_exception(failure_);
  const auto fail = [&](const std::string& problem, const std::string& remedy) {
    return input_.error(xmlTextReaderGetParserLineNumber(reader()), problem, remedy);
  };
  if (status < 0) throw fail("this is not well-formed XML", "Mend the file.");
  const bool declares_entities =
      at(XML_READER_TYPE_DOCUMENT_TYPE) &&
      reinterpret_cast<const xmlDtd*>(xmlTextReaderCurrentNode(reader()))->entities != nullptr;
  if (declares_entities || at(XML_READER_TYPE_ENTITY_REFERENCE)) {
    throw fail("it uses an entity of its own, and no entity is ever fetched or expanded",
               "Write the text in its place.");
  }
  if (depth() > kDeepestNesting) {
    throw fail(
        fmt::format("it is nested deeper than {} levels, which is the limit", kDeepestNesting),
        "Flatten it.");
  }
  return status == 1;
}

bool XmlStream::next_element() {
  while (next()) {
    if (at(XML_READER_TYPE_ELEMENT)) return true;
  }
  return false;
}

bool XmlStream::at_text() const {
  const int type = xmlTextReaderNodeType(reader());
  return type == XML_READER_TYPE_TEXT || type == XML_READER_TYPE_CDATA ||
         type == XML_READER_TYPE_WHITESPACE || type == XML_READER_TYPE_SIGNIFICANT_WHITESPACE;
}

std::string XmlStream::attribute(std::string_view wanted) const {
  for (const xmlAttr* each = xmlTextReaderCurrentNode(reader())->properties; each != nullptr;
       each = each->next) {
    if (view(each->name) == wanted && each->children != nullptr)
      return std::string(view(each->children->content));
  }
  return {};
}

std::string unescape_xml(std::string_view text) {
  constexpr std::size_t kEscapeSize = 7;
  std::string plain;
  for (std::size_t at = 0;
       (at = text.find("_x")) != std::string_view::npos && at + kEscapeSize <= text.size();) {
    int character = 0;
    const std::string_view digits = text.substr(at + 2, 4);
    const bool is_escape =
        std::from_chars(digits.begin(), digits.end(), character, 16).ptr == digits.end() &&
        text[at + kEscapeSize - 1] == '_' && character > 0 && (character & 0xF800) != 0xD800;
    plain += text.substr(0, is_escape ? at : at + 2);
    text.remove_prefix(at + (is_escape ? kEscapeSize : 2));
    if (is_escape)
      plain += arrow::util::UTF16StringToUTF8(std::u16string(1, static_cast<char16_t>(character)))
                   .ValueOr("");
  }
  return plain.append(text);
}

}  // namespace tidemark
