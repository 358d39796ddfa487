#include <algorithm>

#include "project/graph.h"

namespace tidemark {
namespace {

/// Whether one step needs one column of one of its inputs. In doubt it does.
class ColumnUse {
 public:
  ColumnUse(const Project& project, const Step& step, const std::string& input,
            const std::string& column)
      : project_(project), step_(step), input_(input), column_(column) {}

  bool operator()(const FeedSpec& /*feed*/) const { return false; }
  bool operator()(const FileFeedSpec& /*feed*/) const { return false; }
  bool operator()(const ExportSpec& /*export*/) const { return true; }
  bool operator()(const CalendarSpec& /*calendar*/) const { return false; }

  bool operator()(const TableSpec& table) const {
    const bool is_from = table.from.text == input_;
    for (const LookupSpec& lookup : table.lookups) {
      if (lookup.from.text == input_ && (in(lookup.match) || in(lookup.take))) return true;
      const auto matches_on_it = [&](const Pair& pair) { return in(pair.name); };
      if (is_from && (in(lookup.at) || std::ranges::any_of(lookup.match, matches_on_it)))
        return true;
    }
    return is_from && (in(table.checks) || in(table.columns) ||
                       (table.columns.empty() && needs_column(project_, step_.name.text, column_)));
  }

  bool operator()(const SqlTableSpec& table) const { return in(table.sql); }

  bool operator()(const DimensionSpec& dimension) const {
    return in(dimension.key) || in(dimension.effective) || in(dimension.history) ||
           in(dimension.overwrite) || in(dimension.fixed) || in(dimension.previous) ||
           in(dimension.current);
  }

  bool operator()(const FactSpec& fact) const {
    return in(fact.time) || in(fact.roles) || in(fact.columns);
  }

  bool operator()(const RollupSpec& rollup) const {
    return in(rollup.time) || in(rollup.by) || in(rollup.measures);
  }

 private:
  [[nodiscard]] bool in(const Word& word) const {
    return word.text == "*" || word.mentions(column_);
  }

  [[nodiscard]] bool in(const std::optional<Word>& word) const { return word && in(*word); }
  [[nodiscard]] bool in(const Pair& pair) const { return in(pair.value); }
  [[nodiscard]] bool in(const Output& out) const { return in(out.expression.value_or(out.name)); }
  [[nodiscard]] bool in(const Role& role) const { return in(role.columns) || in(role.at); }

  template <typename Item>
  [[nodiscard]] bool in(const std::vector<Item>& items) const {
    return std::ranges::any_of(items, [&](const Item& item) { return in(item); });
  }

  const Project& project_;
  const Step& step_;
  const std::string& input_;
  const std::string& column_;
};

}  // namespace

bool needs_column(const Project& project, const std::string& name, const std::string& column) {
  return std::ranges::any_of(project.steps, [&](const Step& step) {
    return contains(step.inputs, name) &&
           std::visit(ColumnUse(project, step, name, column), step.spec);
  });
}

}  // namespace tidemark
