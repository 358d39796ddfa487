// What a Runner is asked to do.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "capture/feed.h"

namespace tidemark {

/// One go of one step.
struct Turn {
  const Step* step;
  bool thorough = false;
  /// What it changes is not reported: it only catches up, so that a later turn can be judged.
  bool quiet = false;
};

struct Schedule {
  std::vector<Turn> turns;
  Orders orders;
  CaptureOptions capture;
  /// Otherwise a dimension leaves its import for later.
  bool reads_sources = false;
  /// If set, feeds get their columns but no rows, and these are their real states.
  const States* shapes_only = nullptr;
  /// Edits of what steps hold. They are made in order, and committed together before the first
  /// turn.
  std::vector<std::pair<const Step*, std::function<void(Work&)>>> amendments;
  /// This run and all later ones count as undone from then on.
  std::optional<std::int64_t> undoes_from;
};

}  // namespace tidemark
