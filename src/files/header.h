// Finding the header among the first rows of a delimited file or a sheet.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "files/records.h"

namespace tidemark {

inline constexpr std::size_t kRowsSearched = 100;

/// The most common number of fields among some rows, and how many have it.
struct UsualWidth {
  explicit UsualWidth(const std::vector<Names>& all);

  std::size_t fields = 0;
  std::size_t rows = 0;
};

/// The row that names all declared fields. With none declared, the first that has the expected
/// names, or else the first that is not a title.
std::optional<std::size_t> find_header(const FileInput& input, const std::vector<Names>& rows);

/// Says which declared fields are not in the row that comes closest.
Error no_header(const FileInput& input, const std::vector<Names>& rows);

/// Names the slots of `reader` after `header`.
void name_slots(const FileInput& input, const Names& header, RecordReader& reader);
/// The same for a file without a header, whose rows have `width` fields.
void number_slots(const FileInput& input, std::size_t width, RecordReader& reader);

}  // namespace tidemark
