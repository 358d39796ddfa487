#pragma once

#include <string>

#include "serve/scheduler.h"

namespace tidemark::serve {

/// In the text format of Prometheus.
std::string metrics(const Situation& situation);

}  // namespace tidemark::serve
