#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "files/field_reader.h"
#include "rows/cells.h"

namespace tidemark::proposal {

/// Learns a field's type from its values, by trying the readers that will load them.
class FieldProfile {
 public:
  /// `input` must outlive it.
  FieldProfile(const FileInput& input, const std::string& name);

  void add(std::string_view text);

  /// The narrowest type that reads every value, and loses nothing of any.
  [[nodiscard]] FieldSpec spec() const;
  /// Whether its values are dates that can be read with either the day or the month first.
  [[nodiscard]] bool is_ambiguous() const;
  /// Whether it stays text, though most of its values look like amounts or dates.
  [[nodiscard]] bool is_near_miss() const;

 private:
  struct Trial {
    Trial(const FileInput& input, FieldSpec tried) : spec(std::move(tried)), reader(input, &spec) {}

    FieldSpec spec;
    FieldReader reader;
    bool holds = true;
  };

  [[nodiscard]] std::vector<const FieldSpec*> survivors() const;

  std::string name_;
  std::deque<Trial> trials_;  // Best first.
  std::int64_t values_ = 0;
  std::int64_t figures_ = 0;
};

}  // namespace tidemark::proposal
