#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/work.h"

namespace tidemark {

enum class Status : std::uint8_t { Ok, Failed, Skipped, Paused };
std::string_view name_of(Status status);

/// What became of one step in one run.
struct Outcome {
  const Step* step = nullptr;
  Status status = Status::Ok;
  Counts counts;
  std::int64_t rejected = 0;
  double seconds = 0;
  std::optional<Error> error;  ///< Why it failed or was skipped.
  std::vector<Difference> differences;

  [[nodiscard]] std::string summary() const;
};

using Outcomes = std::vector<Outcome>;

bool any_failed(const Outcomes& outcomes);

}  // namespace tidemark
