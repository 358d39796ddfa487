// How each step and job stands, as the page and the metrics both tell it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "serve/situation.h"

namespace tidemark::serve {

/// One row of a report, by its columns' names. It must not outlive the report.
class Record {
 public:
  Record() = default;
  Record(const Report& report, const Row& row) : columns_(&report.columns), row_(&row) {}

  /// NULL if there is no such column.
  Cell operator[](std::string_view column) const;

 private:
  const Names* columns_ = nullptr;
  const Row* row_ = nullptr;
};

std::optional<Instant> instant_in(const Cell& cell);

struct StepStanding {
  const Step* step;
  Record status;      ///< As `tidemark status` has it.
  std::string state;  ///< Its status, or `running`, or `unknown` before the first survey.
  std::optional<Instant> loaded_at;
};

struct JobStanding {
  const Duty* duty;
  /// running, queued, paused, retrying, waiting, failed, missed, or ready.
  std::string state;
};

// These point into `situation`.
StepStanding standing_of(const Situation& situation, const Step& step);
JobStanding standing_of(const Situation& situation, const Duty& duty);

}  // namespace tidemark::serve
