#pragma once

#include <optional>
#include <vector>

#include "base/progress.h"
#include "capture/source_view.h"
#include "engine/ledger.h"
#include "engine/turns.h"
#include "engine/visitors.h"

namespace tidemark {

/// A run's dealings with one database. Its feeds take their turns one by one, in the same view.
class SourceVisit {
 public:
  SourceVisit(const Project& project, const SourceSpec& source, const Schedule& schedule,
              const Standings& standings, Visitors& visitors);

  /// Opens one if need be. If that has failed, it fails again without another wait.
  SourceView& view();
  /// An open view keeps the source from cleaning up, so it ends with the last feed's turn.
  void end_turn(const Turn& turn);
  void leave();

  /// The next view is exact: see InexactView.
  void insist_on_exactness();
  /// After the `failures`th outage in a turn: waits, and says whether to try again in a new view.
  /// A source that was not reached in this run is not waited for.
  bool outlast(const Error& outage, int failures, Progress& progress);

  /// Lets the source drop the recorded changes that are now stored.
  void acknowledge(Progress& progress) const;

 private:
  SourceView& open(bool alone);

  const Project& project_;
  const SourceSpec& source_;
  const Schedule& schedule_;
  const Standings& standings_;
  Visitors& visitors_;
  std::vector<const Step*> feeds_;
  const Turn* last_turn_ = nullptr;
  std::optional<Visitors::Pass> pass_;
  std::optional<SourceView> view_;
  std::optional<Error> unreachable_;
  bool needs_exact_view_ = false;
  bool was_reached_ = false;
};

}  // namespace tidemark
