#pragma once

#include <optional>
#include <string>

#include "capture/feed.h"

namespace tidemark {

/// The rows that are too young to be taken yet, as conditions that are never NULL.
struct YoungRows {
  std::string at_source;
  std::string in_warehouse;
};

/// Gives the result of comparing every row with the source, and moves as few as it safely can.
void compare_whole(const Feed& feed, const std::optional<YoungRows>& young);

}  // namespace tidemark
