// Numbers and times as people say them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.h"

namespace tidemark::serve {

/// `1,204`
std::string count_text(std::int64_t count);
/// `1 row`, `1,204 rows`
std::string count_text(std::int64_t count, std::string_view noun);
/// `0.25 s`, `12 min`, `3 days`
std::string length_text(Duration length);
/// `12 min ago`, `in 3 days`
std::string distance_text(Instant time, Instant now);
/// `Tue 4 Mar, 04:00`
std::string moment_text(Instant time, const Zone& zone);
/// At most `most` characters, the last of which may be `…`.
std::string shortened(std::string_view text, std::size_t most);

}  // namespace tidemark::serve
