#pragma once

#include <memory>

#include "files/records.h"

namespace tidemark {

/// Opens a format. `input` outlives the result.
using RecordOpener = std::unique_ptr<RecordReader> (*)(const FileInput& input);

/// Matches a format's records to the declared fields, converts them, and collects the rejects.
std::unique_ptr<FileReader> typed_rows(const FileInput& input, RecordOpener open);

}  // namespace tidemark
