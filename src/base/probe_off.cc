#include "base/probe.h"
#include "base/probed_clock.h"

namespace tidemark {

void probe(std::string_view /*name*/, std::optional<std::int64_t> /*count*/) {}

std::optional<Instant> probed_time() { return std::nullopt; }

}  // namespace tidemark
