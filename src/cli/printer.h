#pragma once

#include <cstdint>
#include <string>

#include "rows/cells.h"

namespace tidemark {

enum class Format : std::uint8_t { Table, Csv, Json };

/// Writes rows to standard output. CSV and JSON go out as they come; a table waits for finish().
class Printer {
 public:
  Printer(Format format, Names columns);

  void add(Rows rows);
  void finish();

 private:
  void print_table() const;

  Format format_;
  Names columns_;
  Rows waiting_;
  bool any_ = false;
};

/// `text` with control characters spelled out, so that data cannot steer a terminal.
std::string printable(std::string_view text);

}  // namespace tidemark
