#pragma once

#include <string>

#include "files/reader.h"
#include "model/work.h"

namespace tidemark {

/// A field that says what happened to its row, as in an export of changes. It is no column.
inline constexpr std::string_view kChangeField = "_change";

/// How one file's fields meet the feed's columns. Those that earlier files brought stay.
struct FileColumns {
  /// `held` are the feed's columns so far.
  FileColumns(const Project& project, const Step& feed, const Columns& held, const FileInput& input,
              const Columns& fields, const Names& declared_key);

  /// The names to look for in a file; see FileInput::expected.
  static Names expected(const FileFeedSpec& spec, const Columns& held);

  Columns columns;  ///< The feed's.
  Names key;
  Columns wanted;  ///< The same by the file's names, and then any kChangeField.
  Names wanted_key;
  bool tells_changes = false;
};

}  // namespace tidemark
