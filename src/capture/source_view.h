#pragma once

#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "capture/recorded/subscription.h"
#include "capture/stamp.h"
#include "model/work.h"

namespace tidemark {

/// What must be learned about a watermark before the view opens.
struct Survey {
  Stamp stamp;
  /// The highest stamp that is neither in the future nor too young, if any row has one.
  std::optional<Mark> mark;
  /// Transactions that were open when it was read, and still are. Nothing if the source cannot
  /// show them. All other rows up to the mark are in the view.
  std::optional<Names> writers;
};

/// One consistent view of a source, for all of its feeds in a run.
class SourceView {
 public:
  /// Fails only if the source as a whole does. What is wrong with one feed is kept for its turn.
  /// Without `terms`, the feeds can only be checked, and not captured.
  SourceView(const Project& project, const SourceSpec& spec, const std::vector<const Step*>& feeds,
             std::optional<ViewTerms> terms, const States& states, Instant now);

  Source& source() { return *source_; }
  /// Throws the feed's own error, if it had one.
  Relation relation(const Step& feed);
  [[nodiscard]] const Survey& survey(const Step& feed) const { return surveys_.at(&feed); }

  // For feeds whose changes the source records.

  [[nodiscard]] const Subscription& subscription() const { return subscription_; }
  /// See Recorder::open_view().
  [[nodiscard]] bool is_exact() const { return is_exact_; }
  /// The first call reads the record for all feeds that share it.
  Backlog& backlog(const Step& feed);
  [[nodiscard]] const Spelling& spelling(const Step& feed) const;

 private:
  /// The feeds of one method.
  struct Following {
    std::unique_ptr<Recorder> recorder;
    std::vector<const Step*> feeds;
    std::vector<Follower> followers;
    std::vector<Backlog> backlogs;
  };

  void take_survey(const Step& feed, Relation relation, const State* past, Instant now);
  std::optional<Names> lingering_writers();
  void enrol(const Step& feed, Relation relation);
  void open(const std::vector<Relation>& relations, ViewTerms terms);

  const Project& project_;
  const SourceSpec& spec_;
  Subscription subscription_;
  std::unique_ptr<Source> source_;
  std::map<const Step*, Survey> surveys_;
  std::map<Capture, Following> followings_;
  std::map<const Step*, std::exception_ptr> failures_;
  bool is_exact_ = true;
};

}  // namespace tidemark
