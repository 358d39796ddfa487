#pragma once

#include <sched.h>

#include <cstddef>

namespace tidemark {

/// How many cores this process may run on.
inline std::size_t cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace tidemark
