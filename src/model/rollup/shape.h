#pragma once

#include <string>
#include <vector>

#include "model/expressions.h"
#include "model/target.h"

namespace tidemark {

inline constexpr std::string_view kPeriodStart = "period_start";

/// A rollup's entry, resolved against its input. It follows the dimensions that it groups by.
class RollupShape {
 public:
  /// The attributes that are taken from a dimension in one role.
  struct Joined {
    std::string fact_key;
    std::string dimension;
    Names attributes;
  };

  RollupShape(Work& work, const RollupSpec& spec);

  [[nodiscard]] const Column& time() const { return time_; }
  [[nodiscard]] const std::vector<Joined>& joined() const { return joined_; }
  [[nodiscard]] TableLayout layout() const;

  /// The input's current rows.
  [[nodiscard]] const std::string& input() const { return input_; }
  /// The start of an input row's period; NULL if it has no time.
  [[nodiscard]] const std::string& period() const { return period_; }
  /// Gets the warehouse ready to find the input's rows of a period, and those of a version.
  void prepare_searches() const;
  /// The rollup of `rows`, which are the input's and have their period in `__period`.
  [[nodiscard]] std::string aggregate(const std::string& rows) const;

 private:
  [[nodiscard]] std::string role_named(const Word& qualifier) const;
  Computed attribute(const Word& qualifier, const Word& name);
  void bind_groups(const Columns& available);

  Work& work_;
  const RollupSpec& spec_;
  Column time_;
  std::string input_;
  std::string period_;
  std::vector<Joined> joined_;
  Names taken_;  // Select items for the attributes.
  std::vector<Computed> groups_;
  std::vector<Computed> measures_;
};

}  // namespace tidemark
