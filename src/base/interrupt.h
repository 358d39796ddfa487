#pragma once

#include <stop_token>

namespace tidemark {

inline constexpr int kInterruptedStatus = 130;

/// Turns SIGINT and SIGTERM into a stop request. Call it before any other thread starts.
/// A process that does not unwind promptly exits anyway, which is as safe as any crash.
void watch_for_interrupts();

/// Whatever blocks registers a std::stop_callback with this that wakes it.
std::stop_token interruption();

void throw_if_interrupted();

}  // namespace tidemark
