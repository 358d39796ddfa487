#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "files/formats/xml_stream.h"
#include "files/records.h"

namespace tidemark {

struct SheetRow {
  std::int64_t number = 0;
  Names texts;  ///< Dates as ISO 8601, and numbers with the 15 digits that a spreadsheet has.
  std::vector<Field::Form> forms;
  std::optional<std::size_t> faulty;  ///< A cell that shows an error, or was never calculated.
};

/// One sheet of an xlsx file, streamed. Only the shared strings are held in memory.
class Workbook {
 public:
  explicit Workbook(const FileInput& input);

  /// The next row that has a value. False at the end.
  bool next(SheetRow& row);

 private:
  struct Style {
    bool is_date = false;
    std::size_t padded_to = 0;  // A format of zeros, as for postcodes.
  };

  std::unique_ptr<XmlStream> open_part(const std::string& name, bool required);
  std::string find_sheet();
  void read_styles();
  void read_strings();
  void read_cell(SheetRow& row);
  [[nodiscard]] std::string number_text(const std::string& value, std::size_t style) const;

  const FileInput& input_;
  LocalFile file_;
  std::shared_ptr<void> zip_;
  std::int64_t unpacked_ = 0;
  bool counts_from_1904_ = false;
  std::vector<Style> styles_;
  Names strings_;
  std::unique_ptr<XmlStream> sheet_;
};

}  // namespace tidemark
