// A project's dealings with the sources that record changes for it, outside of any view.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "model/work.h"
#include "sources/recorder.h"

namespace tidemark {

class Subscription {
 public:
  Subscription(const Project& project, const SourceSpec& spec, const States& states);

  /// What all of the project's objects in the source are named after.
  [[nodiscard]] const std::string& subscriber() const { return subscriber_; }
  /// The project's feeds that read from this source's record.
  [[nodiscard]] const std::vector<const Step*>& feeds() const { return feeds_; }

  /// Whether a feed has ever read from it.
  [[nodiscard]] bool was_used() const { return was_used_; }

  /// A position is worth keeping for as long as this stays the same.
  [[nodiscard]] std::string origin(const Step& feed) const;
  [[nodiscard]] Follower follower(const Step& feed, Relation relation) const;
  /// Throws if the source does not offer the feed's method.
  [[nodiscard]] std::unique_ptr<Recorder> recorder(Source& source, const Step& feed) const;

  /// The statements that make the source record for feeds(), or, unless `wanted`, for none.
  [[nodiscard]] Names installation(Source& source, bool wanted) const;
  /// Tells the source how far the feeds have got. Their states must be durable.
  void acknowledge() const;
  [[nodiscard]] std::map<const Step*, Retained> retained() const;

 private:
  [[nodiscard]] std::string position(const Step& feed) const;

  const SourceSpec& spec_;
  const States& states_;
  std::vector<const Step*> feeds_;
  std::string subscriber_;
  bool was_used_ = false;
};

}  // namespace tidemark
