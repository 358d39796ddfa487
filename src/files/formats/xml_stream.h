#pragma once

#include <libxml/xmlreader.h>

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "files/reader.h"

namespace tidemark {

/// Walks an XML document node by node. It never loads a DTD, and refuses every entity but the
/// five that XML predefines.
class XmlStream {
 public:
  /// Fills a buffer, and returns how much of it; 0 at the end.
  using Bytes = std::function<std::size_t(char*, std::size_t)>;

  /// With no `encoding`, the document's own declaration decides.
  XmlStream(const FileInput& input, Bytes bytes, const char* encoding = nullptr);
  XmlStream(const XmlStream&) = delete;
  XmlStream& operator=(const XmlStream&) = delete;
  ~XmlStream() = default;

  /// False at the end of the document.
  bool next();
  /// Moves to the next start of an element.
  bool next_element();

  [[nodiscard]] xmlTextReader* reader() const { return reader_.get(); }
  [[nodiscard]] bool at(xmlReaderTypes type) const {
    return xmlTextReaderNodeType(reader()) == type;
  }
  [[nodiscard]] bool at_text() const;
  [[nodiscard]] int depth() const { return xmlTextReaderDepth(reader()); }
  /// Without any prefix.
  [[nodiscard]] std::string_view name() const {
    return view(xmlTextReaderConstLocalName(reader()));
  }
  [[nodiscard]] std::string_view value() const { return view(xmlTextReaderConstValue(reader())); }
  /// Of the current element, by its name without a prefix. Empty if it has none.
  [[nodiscard]] std::string attribute(std::string_view wanted) const;

  /// Calls `visit` at each node inside the current element, and stops at its end.
  void each_inside(auto visit) {
    if (xmlTextReaderIsEmptyElement(reader()) == 1) return;
    for (const int outer = depth(); next() && depth() > outer;) visit();
  }

  static std::string_view view(const xmlChar* text) {
    return text == nullptr ? "" : reinterpret_cast<const char*>(text);
  }

 private:
  const FileInput& input_;
  Bytes bytes_;
  std::exception_ptr failure_;
  std::unique_ptr<xmlTextReader, void (*)(xmlTextReader*)> reader_;
};

/// Decodes `_x0020_`, by which SQL/XML and spreadsheets write what XML does not allow.
std::string unescape_xml(std::string_view text);

}  // namespace tidemark
