// PostgreSQL's built-in types, and ours.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/types.h"

namespace tidemark::postgres {

inline constexpr std::int32_t kDaysFrom1970To2000 = 10'957;
inline constexpr std::int64_t kMicrosFrom1970To2000 = kDaysFrom1970To2000 * 86'400'000'000;

/// The type of a column that holds such values, and as which the encoder sends them.
std::string type_name(const Type& type);
/// The type that a value must be cast to for the decoder.
std::string wire_type(const Type& type);

std::uint32_t oid_of(Kind kind);
/// Nothing for a type that has no Kind, and for a `numeric` that no decimal is sure to hold.
std::optional<Type> type_with(std::uint32_t oid, int modifier);

}  // namespace tidemark::postgres
