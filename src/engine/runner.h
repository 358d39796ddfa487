#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/progress.h"
#include "capture/feed.h"
#include "engine/ledger.h"
#include "engine/ownership.h"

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

/// Takes the turns of a schedule in order. A step that fails takes those that read it with it,
/// and the rest go on. The outcomes are one for each step. Ctrl-C throws.
class Runner {
 public:
  Runner(Warehouse& db, Ledger& ledger, const Project& project, Schedule schedule,
         Progress& progress);

  /// Commits each step with its state, and logs the run as `command`.
  Outcomes perform(const std::string& command);
  /// Does the same work in one transaction, and rolls it back.
  Outcomes rehearse();

 private:
  /// Saves the state of the step at work, with what it has done so far.
  using Keeper = std::function<void(const Outcome&, const State&, bool is_last)>;

  Outcome& outcome_of(const Step& step);
  bool may_run(Outcome& outcome);
  void take_turn(const Turn& turn, Outcome& outcome, const Keeper& keep);
  void run_step(Work& work, const std::function<void()>& commit);
  SourceView& view_for(const FeedSpec& feed);
  void perform_turn(const Turn& turn);
  void commit_turn(const Turn& turn, Outcome& outcome);
  void acknowledge_sources();
  void amend(const Step& step, const std::function<void(Work&)>& edit);
  void record_setback(const Outcome& outcome, RowStream* rejects);
  bool rehearse_turns(std::map<const Turn*, Outcome>& failures);

  Warehouse& db_;
  Ledger& ledger_;
  const Project& project_;
  Schedule schedule_;
  Progress& progress_;
  Ownership ownership_{db_};
  std::string viewed_source_;
  std::optional<SourceView> view_;
  bool needs_exact_view_ = false;
  std::set<std::string> sources_read_;
  std::map<std::string, Error> unreachable_;
  Outcomes outcomes_;
};

}  // namespace tidemark
