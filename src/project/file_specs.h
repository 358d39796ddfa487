// What tidemark.yml says of the inside of files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "project/word.h"

namespace tidemark {

enum class FileFormat : std::uint8_t { Csv, Fixed, Jsonl, Parquet, Xml, Xlsx };
enum class Packing : std::uint8_t { None, Gzip, Zstd };

/// What a file's name says of it: `sales` `.csv` `.gz`.
struct FileName {
  explicit FileName(std::string_view name);

  std::string stem;
  std::string extension;  ///< With its dot and any packing's, as written.
  Packing packing = Packing::None;
  FileFormat format = FileFormat::Csv;  ///< Also for extensions that say nothing, like `.dat`.
  bool tabs = false;
};

struct FieldSpec {
  Word name;
  Type type;
  std::string format;  ///< For strptime, or empty.
  /// In a fixed-width line: [begin, end), in bytes from 0.
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct FileLayout {
  std::optional<FileFormat> format;
  bool header = true;
  std::vector<FieldSpec> fields;
  std::optional<char> delimiter;
  std::string encoding = "UTF-8";
  std::optional<char> decimal;
  Names null_if;
  std::int64_t skip = 0;
  bool keeps_short_rows = false;
  bool keeps_empty_rows = false;
  std::string record;
  std::string sheet;
};

}  // namespace tidemark
