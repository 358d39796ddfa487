// The commands that change what was captured. Each shows what it would do, and asks.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "engine/outcome.h"
#include "engine/reports.h"

namespace tidemark {

/// Gets what would go and a question about it. False leaves everything as it is.
using Consent = std::function<bool(const Report& losses, const std::string& question)>;

// These give nothing without consent, and otherwise the outcome of bringing the star in line.

/// Takes back that run and all later ones.
std::optional<Outcomes> undo(const Project& project, std::int64_t run, const Consent& consent,
                             Progress& progress);

/// Erases the personal columns of one row of a feed, everywhere and for good.
std::optional<Outcomes> forget(const Project& project, const std::string& feed, const Names& key,
                               const Consent& consent, Progress& progress);

/// Removes all that the warehouse holds for a step which the project no longer has.
std::optional<Outcomes> drop(const Project& project, const std::string& name,
                             const Consent& consent, Progress& progress);

}  // namespace tidemark
