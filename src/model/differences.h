#pragma once

#include <cstddef>
#include <string>

#include "model/work.h"

namespace tidemark {

/// The most rows of one step that `plan --rows` and `verify` name.
inline constexpr std::size_t kMostDifferences = 1000;

struct Comparison {
  std::string before;  ///< The rows that go or change.
  std::string after;   ///< The rows that come or have changed.
  Names identity;      ///< Pairs them. They are among the step's columns.
  Names label;         ///< Names them to the user.
  Names columns;
};

/// Adds to `work.differences`, if they were asked for.
void list_differences(Work& work, const Comparison& comparison);

}  // namespace tidemark
