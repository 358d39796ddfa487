#pragma once

#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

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
  /// `surveyed` are the feeds whose watermarks will be read.
  SourceView(const Project& project, const SourceSpec& spec, const std::vector<const Step*>& feeds,
             bool surveyed, const States& states, Instant now);

  Source& source() { return *source_; }
  /// Throws the feed's own error, if it had one.
  Relation relation(const Step& feed);
  [[nodiscard]] const Survey& survey(const Step& feed) const { return surveys_.at(&feed); }

 private:
  void take_survey(const Step& feed, Relation relation, const State* past, Instant now);
  std::optional<Names> lingering_writers();

  const Project& project_;
  const SourceSpec& spec_;
  std::unique_ptr<Source> source_;
  std::map<const Step*, Survey> surveys_;
  std::map<const Step*, std::exception_ptr> failures_;
};

}  // namespace tidemark
