// What every format but Parquet comes down to: records of text fields.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "files/reader.h"

namespace tidemark {

struct Field {
  enum class Form : std::uint8_t {
    Bare,     ///< As a person may have typed it. Empty means NULL.
    Quoted,   ///< Its spaces are meant, and empty means empty text.
    Machine,  ///< A number or a time that a program wrote, whatever the feed's settings say.
  };

  std::string_view text;
  Form form = Form::Bare;
};

/// Valid until the next record is read.
struct Record {
  std::span<const Field> fields;  ///< By slot. Those beyond its end are NULL.
  std::string problem;            ///< If not empty, why it is rejected.
  bool fields_in_place = true;    ///< False if a problem leaves it unsure which field is which.
};

struct Origin {
  std::int64_t line = 0;
  std::string raw;
};

class RecordReader {
 public:
  virtual ~RecordReader() = default;

  /// False at the end.
  virtual bool next(Record& record) = 0;
  /// Of the last record. It may be slow.
  virtual Origin origin() = 0;

  /// The name of each slot. It grows where records name their own fields.
  Names slots;
  /// Slots that count only once they have a value: those of a blank name in the header.
  Names latent;
  bool records_name_fields = false;
  /// See Rejects.
  std::string opening;
  std::string closing;
};

/// Collects the fields of a record that names them itself.
class NamedFields {
 public:
  explicit NamedFields(Names& slots) : slots_(slots) {}

  void clear();
  /// Copies `field`. False if the record has that name already.
  bool add(std::string_view name, Field field);
  std::span<const Field> fields();

 private:
  std::size_t slot_of(std::string_view name);

  Names& slots_;
  std::vector<Field> fields_;
  Names texts_;
  std::vector<bool> seen_;
  std::unordered_map<std::string, std::size_t> by_spelling_;
  std::size_t likely_ = 0;  // Records mostly have their fields in the same order.
};

/// `text` without spaces, tabs and no-break spaces at its ends.
std::string_view trim_blanks(std::string_view text);

}  // namespace tidemark
