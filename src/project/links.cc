#include "project/links.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "project/graph.h"

namespace tidemark {
namespace {

class Linker {
 public:
  Linker(const Project& project, Step& step) : project_(project), step_(step) {}

  void operator()(FeedSpec& feed) const {
    const auto sources = project_.sources | std::views::keys | std::ranges::to<Names>();
    feed.source.text = sources[feed.source.among(sources, "source")];
  }

  void operator()(TableSpec& table) const {
    link(table.from, {"feed", "table"});
    for (LookupSpec& lookup : table.lookups) link(lookup.from, {"feed", "table"});
  }

  void operator()(SqlTableSpec& table) const {
    for (Word& input : table.inputs) link(input, {"feed", "table", "dimension", "fact", "rollup"});
  }

  void operator()(DimensionSpec& dimension) const { link(dimension.from, {"feed", "table"}); }
  void operator()(CalendarSpec& /*calendar*/) const {}

  void operator()(FactSpec& fact) const {
    link(fact.from, {"feed", "table"});
    for (Role& role : fact.roles) link(role.dimension, {"dimension"});
  }

  void operator()(RollupSpec& rollup) const {
    const auto* fact = link(rollup.from, {"fact", "feed", "table"}).as<FactSpec>();
    if (!rollup.time && (fact == nullptr || !fact->time)) {
      throw step_.name.error(fmt::format("rollup {} has no time to group by", step_.name.text),
                             "Add `time: COLUMN`.");
    }
  }

 private:
  const Step& link(Word& name, const Names& kinds) const {
    const Step& input = project_.step(name);
    if (!contains(kinds, input.kind)) {
      throw name.error(fmt::format("{} is a {}", name.text, input.kind),
                       fmt::format("Name a {} here.", join(kinds, " or a ")));
    }
    name.text = input.name.text;
    if (!contains(step_.inputs, name.text)) step_.inputs.push_back(name.text);
    return input;
  }

  const Project& project_;
  Step& step_;
};

/// Rows that are summed must not be left to defaults that give wrong totals for someone.
void require_explicit_choices(const Project& project, const Step& consumer, const Word& from) {
  const Step& input = project.step(from);
  if (const auto* feed = input.as<FeedSpec>(); feed != nullptr && !feed->rules.deletes) {
    throw input.name.error(
        fmt::format("feed {} must say what a vanished row means, because {} {} counts its rows",
                    input.name.text, consumer.kind, consumer.name.text),
        "Add `deletes: apply` if it was cancelled, or `deletes: keep` if the source purges old "
        "rows.");
  }
  const auto* table = input.as<TableSpec>();
  if (table == nullptr) return;
  for (const LookupSpec& lookup : table->lookups) {
    if (consumer.kind == "fact" && !lookup.at && !lookup.says_latest) {
      throw lookup.from.error(
          fmt::format("the lookup in {} needs an 'at', because the rows of {} become facts",
                      lookup.from.text, input.name.text),
          "Add `at: COLUMN` for the values at that time, or `at: latest` to follow every change.");
    }
  }
  require_explicit_choices(project, consumer, table->from);
}

}  // namespace

void link_steps(Project& project) {
  std::set<std::string> names;
  for (const Step& step : project.steps) {
    if (!names.insert(fold_case(step.name.text)).second) {
      throw step.name.error(fmt::format("the name '{}' is used twice", step.name.text),
                            "Give every feed, table, dimension, fact and rollup its own name.");
    }
  }
  for (Step& step : project.steps) std::visit(Linker(project, step), step.spec);
  std::ignore = running_order(project, all_steps(project));
  for (const Step& step : project.steps) {
    if (const auto* fact = step.as<FactSpec>()) require_explicit_choices(project, step, fact->from);
    if (const auto* rollup = step.as<RollupSpec>()) {
      require_explicit_choices(project, step, rollup->from);
    }
  }
}

}  // namespace tidemark
