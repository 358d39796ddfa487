// Values as the server packs them, spelled as sources/mysql/sql.h says.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rows/bytes.h"

namespace tidemark::mysql {

// Each takes its value from the front of `in`. `digits` is the number of decimal places.
std::string unpack_decimal(LittleEndian& in, unsigned precision, unsigned digits);
std::string unpack_date(LittleEndian& in);
std::string unpack_time(LittleEndian& in, unsigned digits);
std::string unpack_datetime(LittleEndian& in, unsigned digits);
std::string unpack_timestamp(LittleEndian& in, unsigned digits);

/// MySQL's binary JSON as the server prints it. Nothing if it holds a value of a foreign type.
std::optional<std::string> unpack_json(std::string_view bytes);

}  // namespace tidemark::mysql
