#include "base/probe.h"

namespace tidemark {

void probe(std::string_view /*name*/, std::optional<std::int64_t> /*count*/) {}

}  // namespace tidemark
