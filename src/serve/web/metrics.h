#pragma once

#include <string>

#include "serve/situation.h"

namespace tidemark::serve {

/// In the text format of Prometheus.
std::string metrics(const Situation& situation);

}  // namespace tidemark::serve
