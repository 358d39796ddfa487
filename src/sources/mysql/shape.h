#pragma once

#include <string>
#include <vector>

namespace tidemark::mysql {

/// A column as information_schema has it.
struct ColumnShape {
  std::string name;
  std::string type;     ///< As in `int unsigned` or `enum('a','b')`.
  std::string charset;  ///< Empty unless it holds text.

  bool operator==(const ColumnShape&) const = default;
};

/// A table's columns in order. The binlog says too little about them.
using Shape = std::vector<ColumnShape>;

}  // namespace tidemark::mysql
