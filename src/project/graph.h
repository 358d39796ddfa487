// Questions about how the steps of a linked project depend on each other.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "project/project.h"

namespace tidemark {

using StepNames = std::set<std::string>;

StepNames all_steps(const Project& project);
StepNames with_upstream(const Project& project, StepNames names);
StepNames with_downstream(const Project& project, StepNames names);

/// The steps that follow the changes of `name`: those that read it, and the rollups of its facts.
StepNames followers(const Project& project, const std::string& name);

/// The steps whose tables, files or states `step` may read or disturb.
StepNames touched_by(const Project& project, const Step& step);

/// A place where a fact looks up a dimension.
struct Use {
  const FactSpec* fact;
  const Role* role;
};
std::vector<Use> uses_of(const Project& project, const std::string& dimension);

/// Feeds come first, those of one source together; every other step follows its inputs.
/// A dimension also follows the inputs of its facts, whose keys it must know. Where such an
/// input is itself made from the dimension, the dimension appears twice.
std::vector<const Step*> running_order(const Project& project, const StepNames& names);

/// Whether anything that is made from the step `name` may need its `column`.
bool needs_column(const Project& project, const std::string& name, const std::string& column);

}  // namespace tidemark
