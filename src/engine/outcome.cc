#include "engine/outcome.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tidemark {

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 4> kNames{"ok", "failed", "skipped", "paused"};
  return kNames.at(std::to_underlying(status));
}

std::string Outcome::summary() const {
  if (error) return fmt::format("{} {}: {}", step->name.text, name_of(status), error->what());
  if (status == Status::Paused) return step->name.text + " is paused";
  return fmt::format("{}: {} added, {} changed, {} deleted{} ({:.2f} s)", step->name.text,
                     counts.added, counts.changed, counts.deleted,
                     rejected > 0 ? fmt::format(", {} rejected", rejected) : "", seconds);
}

bool any_failed(const Outcomes& outcomes) {
  return std::ranges::contains(outcomes, Status::Failed, &Outcome::status);
}

}  // namespace tidemark
