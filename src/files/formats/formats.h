#pragma once

#include <memory>

#include "files/records.h"

namespace tidemark {

std::unique_ptr<RecordReader> open_delimited(const FileInput& input);
std::unique_ptr<RecordReader> open_fixed(const FileInput& input);
/// JSON Lines, or one array of objects.
std::unique_ptr<RecordReader> open_json(const FileInput& input);
std::unique_ptr<RecordReader> open_xml(const FileInput& input);
std::unique_ptr<RecordReader> open_xlsx(const FileInput& input);

std::unique_ptr<FileReader> open_parquet(const FileInput& input);

/// Where a Parquet export notes its key, and the types that it writes as text. One entry a line.
inline constexpr std::string_view kParquetKeyNote = "tidemark.key";
inline constexpr std::string_view kParquetTypesNote = "tidemark.types";

}  // namespace tidemark
