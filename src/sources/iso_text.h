#pragma once

#include <optional>
#include <string_view>

#include "base/time.h"
#include "rows/batch_builder.h"

namespace tidemark {

/// Appends a value that is spelled as databases spell it: plain numbers, ISO 8601 times, and text
/// and bytes as they are. Throws a Misfit if the column's type cannot hold it.
void append_iso_text(std::string_view text, const Column& column, arrow::ArrayBuilder& out);

/// Like append_iso_text(), for a date or time that is already read.
void append_time(const WrittenTime& written, const Column& column, arrow::ArrayBuilder& out);

/// Reads `[-]H:MM:SS[.ffffff]`, with any number of hours.
std::optional<Duration> parse_clock_time(std::string_view text);

[[noreturn]] void throw_misfit(std::string_view text, const Column& column, Type needed = {});

}  // namespace tidemark
