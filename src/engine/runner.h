#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/progress.h"
#include "engine/ledger.h"
#include "engine/ownership.h"
#include "engine/source_visit.h"
#include "engine/turns.h"

namespace tidemark {

/// Takes the turns of a schedule. A step that fails takes those that read it with it,
/// and the rest go on. The outcomes are one for each step. Ctrl-C throws.
class Runner {
 public:
  Runner(Warehouse& db, Ledger& ledger, const Project& project, Schedule schedule,
         Progress& progress);

  /// Commits each step with its state, and logs the run as `command`. Turns that have nothing to do
  /// with each other are taken side by side, each on a connection of its own.
  Outcomes perform(const std::string& command);
  /// Does the same work in order and in one transaction, and rolls it back.
  Outcomes rehearse();

 private:
  /// Saves the state of the step at work, with what it has done so far.
  using Keeper = std::function<void(const Outcome&, const State&, bool is_last)>;

  Outcome& outcome_of(const Step& step);
  SourceVisit* visit_of(const Step& step);
  bool may_run(Outcome& outcome);
  void take_turn(Warehouse& db, const Turn& turn, Outcome& outcome, const Keeper& keep);
  void run_step(Work& work, const std::function<void()>& commit);
  void perform_turns();
  void perform_turn(Warehouse& db, const Turn& turn);
  void commit_turn(Warehouse& db, const Turn& turn, Outcome& outcome);
  void amend(const Step& step, const std::function<void(Work&)>& edit);
  void record_setback(Warehouse& db, const Outcome& outcome, RowStream* rejects);
  bool rehearse_turns(std::map<const Turn*, Outcome>& failures);

  Warehouse& db_;
  Ledger& ledger_;
  const Project& project_;
  Schedule schedule_;
  Progress& progress_;
  Ownership ownership_;
  Visitors visitors_;
  std::map<std::string, SourceVisit> visits_;
  Outcomes outcomes_;
};

}  // namespace tidemark
