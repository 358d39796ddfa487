#include "project/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace tidemark {
namespace {

class Ordering {
 public:
  Ordering(const Project& project, const StepNames& names) : project_(project), names_(names) {}

  std::vector<const Step*> build() && {
    for (const auto& [source, spec] : project_.sources) {
      for (const Step& step : project_.steps) {
        const auto* feed = step.as<FeedSpec>();
        if (feed != nullptr && feed->source.text == source) visit(step);
      }
    }
    for (const Step& step : project_.steps) visit(step);
    return std::move(order_);
  }

 private:
  void visit(const Step& step) {
    const std::string& name = step.name.text;
    if (!names_.contains(name) || placed_.contains(name)) return;
    if (contains(path_, name)) {
      throw step.name.error(
          fmt::format("{} is made from itself: {} → {}", name, join(path_, " → "), name),
          "Remove one of these links.");
    }
    path_.push_back(name);
    for (const std::string& input : step.inputs) visit(project_.step(input));
    for (const Use& use : uses_of(project_, name)) {
      const StepNames needed = with_upstream(project_, {use.fact->from.text});
      if (std::ranges::none_of(path_, [&](const auto& open) { return needed.contains(open); })) {
        visit(project_.step(use.fact->from));
      }
    }
    path_.pop_back();
    if (const auto* fact = step.as<FactSpec>()) {
      for (const Role& role : fact->roles) {
        if (placed_[role.dimension.text] < placed_[fact->from.text]) {
          place(project_.step(role.dimension));
        }
      }
    }
    place(step);
  }

  void place(const Step& step) {
    order_.push_back(&step);
    placed_[step.name.text] = order_.size();
  }

  const Project& project_;
  const StepNames& names_;
  Names path_;
  std::map<std::string, std::size_t> placed_;
  std::vector<const Step*> order_;
};

}  // namespace

StepNames all_steps(const Project& project) {
  StepNames names;
  for (const Step& step : project.steps) names.insert(step.name.text);
  return names;
}

StepNames with_upstream(const Project& project, StepNames names) {
  for (Names open(names.begin(), names.end()); !open.empty();) {
    const Step& step = project.step(open.back());
    open.pop_back();
    for (const std::string& input : step.inputs) {
      if (names.insert(input).second) open.push_back(input);
    }
  }
  return names;
}

StepNames with_downstream(const Project& project, StepNames names) {
  for (const Step* step : running_order(project, all_steps(project))) {
    if (std::ranges::any_of(step->inputs,
                            [&](const auto& input) { return names.contains(input); })) {
      names.insert(step->name.text);
    }
  }
  return names;
}

StepNames followers(const Project& project, const std::string& name) {
  StepNames names;
  for (const Step& step : project.steps) {
    const auto* rollup = step.as<RollupSpec>();
    if (contains(step.inputs, name) ||
        (rollup != nullptr && contains(project.step(rollup->from).inputs, name))) {
      names.insert(step.name.text);
    }
  }
  return names;
}

StepNames touched_by(const Project& project, const Step& step) {
  const auto* dimension = step.as<DimensionSpec>();
  // An import needs a connection that some feed may be using.
  if (step.queries_warehouse || (dimension != nullptr && dimension->import))
    return all_steps(project);
  StepNames names(step.inputs.begin(), step.inputs.end());
  for (const Use& use : uses_of(project, step.name.text)) names.insert(use.fact->from.text);
  if (const auto* rollup = step.as<RollupSpec>())
    names.insert_range(project.step(rollup->from).inputs);
  if (step.as<ExportSpec>() == nullptr) return names;
  for (const Step& other : project.steps) {
    if (other.as<FileFeedSpec>() != nullptr) names.insert(other.name.text);
  }
  return names;
}

std::vector<Use> uses_of(const Project& project, const std::string& dimension) {
  std::vector<Use> uses;
  for (const Step& step : project.steps) {
    const auto* fact = step.as<FactSpec>();
    if (fact == nullptr) continue;
    for (const Role& role : fact->roles) {
      if (role.dimension.text == dimension) uses.push_back({.fact = fact, .role = &role});
    }
  }
  return uses;
}

std::vector<const Step*> running_order(const Project& project, const StepNames& names) {
  return Ordering(project, names).build();
}

}  // namespace tidemark
