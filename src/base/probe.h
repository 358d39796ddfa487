#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tidemark {

/// Marks a place that tests count, pause at or crash at. The released program links the empty
/// definition in probe_off.cc; the tests' build links tests/probes/probe.cc.
void probe(std::string_view name, std::optional<std::int64_t> count = std::nullopt);

}  // namespace tidemark
