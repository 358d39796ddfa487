#pragma once

#include <optional>

#include "base/time.h"

namespace tidemark {

/// The time that a test has set for the server's schedules. Linked like probe(), so the released
/// program never has one.
std::optional<Instant> probed_time();

inline Instant schedule_time() { return probed_time().value_or(clock_now()); }

}  // namespace tidemark
