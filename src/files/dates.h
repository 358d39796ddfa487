#pragma once

#include <string>
#include <string_view>

#include "base/time.h"
#include "files/numbers.h"

namespace tidemark {

/// Reads a date, with or without a time. With no `format`, that is any spelling which can mean
/// only one day; otherwise the format is strptime's, with `%f` for the digits of a fraction.
Complaint read_time(std::string_view text, const std::string& format, WrittenTime& time);

}  // namespace tidemark
