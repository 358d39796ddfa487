#include <fmt/format.h>

#include <algorithm>
#include <queue>

#include "project/project.h"
#include "proposal/choice/draft.h"
#include "proposal/choice/flattening.h"
#include "proposal/vocabulary.h"

namespace tidemark::proposal {
namespace {

using enum Meaning;
using Stop = Flattening::Stop;

// In a large schema, nearly everything can be reached from anything.
constexpr int kFarthestTable = 4;
constexpr int kMostTables = 12;
/// With fewer rows, a bridge may have one for each member by chance.
constexpr std::int64_t kTellingRows = 100;

/// A table that is flattened into the dimension.
struct Branch {
  Stop* stop;
  std::string role;           ///< Begins the names of its columns. Empty for the dimension's own.
  bool is_qualified = false;  ///< Its role says more than its noun, so those beyond it repeat that.
  bool is_brief = false;      ///< It gives only its labels.
};

class DimensionChoice {
 public:
  DimensionChoice(Draft& draft, const Table& table)
      : draft_(draft), table_(table), flat_(draft.schema, table) {}

  void add() {
    dimension_.name = draft_.dimension_of(table_);
    waiting_.push({.stop = &flat_.start()});
    for (const Table& other : draft_.schema) {
      if (draft_.natures.of(other) == Nature::Bridge) cross(other);
    }
    for (; !waiting_.empty(); waiting_.pop()) visit(waiting_.front());
    dimension_.surrogate_key = flat_.names().claim(table_.noun + "_sk");
    avoid_clashes();
    dimension_.from = flat_.finish(draft_.star, draft_.steps);
    draft_.star.dimensions.push_back(std::move(dimension_));
  }

 private:
  /// A bridge that in fact gives each member one partner is as good as a link.
  void cross(const Table& bridge) {
    if (bridge.links.size() != 2 || bridge.rows < kTellingRows) return;
    const bool is_first = &draft_.schema[bridge.links[0].target] == &table_;
    const Link& back = bridge.links[is_first ? 0 : 1];
    const Link& onward = bridge.links[is_first ? 1 : 0];
    const Table& partner = draft_.schema[onward.target];
    if (&draft_.schema[back.target] != &table_ || !bridge.column(back.columns.front())->unique ||
        bridge.column(onward.columns.front())->unique ||
        draft_.natures.of(partner) != Nature::Thing) {
      return;
    }
    Stop& stop = flat_.follow(flat_.start(),
                              {.columns = back.target_columns,
                               .target = static_cast<std::size_t>(&bridge - draft_.schema.data()),
                               .target_columns = back.columns});
    if (!branch_out({.stop = &stop}, onward)) return;
    flat_.note(fmt::format(
        "{} gives no {} more than one {} today. If it ever does, this step stops rather than count "
        "facts twice: then remove the two lookups, and what they take.",
        bridge.feed, table_.noun, partner.noun));
  }

  /// Whether the link's target now stands in for its columns.
  bool branch_out(const Branch& from, const Link& link) {
    const Table& target = draft_.schema[link.target];
    if (draft_.natures.of(target) != Nature::Thing || from.stop->distance() >= kFarthestTable ||
        tables_ == kMostTables) {
      return false;
    }
    ++tables_;
    std::string role = role_of(draft_.schema, link);
    if (!from.role.empty() && (from.is_qualified || roles_.is_taken(role)))
      role = from.role + "_" + role;
    const bool is_qualified = role != target.noun;
    // A customer's advisor is worth a name, but not a birthday and an address.
    const bool is_bystander =
        names_party(target.noun) && (is_qualified || draft_.dimensions.contains(&target));
    const bool is_brief = is_bystander || from.stop->came_through(target);
    waiting_.push({.stop = &flat_.follow(*from.stop, link),
                   .role = roles_.claim(role),
                   .is_qualified = is_qualified,
                   .is_brief = is_brief});
    return !is_brief && target.has({Label, Detail});
  }

  void visit(const Branch& branch) {
    const Table& table = *branch.stop->table;
    Names redundant = table.key;
    for (const Link& link : table.links) {
      const bool is_replaced = !branch.is_brief && branch_out(branch, link);
      if (is_replaced || !branch.role.empty()) redundant.append_range(link.columns);
    }
    for (const TableColumn& column : table.columns) {
      const bool is_wanted =
          branch.is_brief
              ? column.meaning == Label
              : !std::ranges::contains(std::array{LastWrite, Secret, Bulk}, column.meaning) &&
                    (column.meaning != Creation || branch.role.empty());
      if (is_wanted && !contains(redundant, column.name)) add_attribute(branch, column);
    }
  }

  /// `genre` for a genre's `name`, and `address_district` for an address's `district`.
  static std::string name_for(const Branch& branch, const TableColumn& column) {
    const Table& table = *branch.stop->table;
    const std::string own = Phrase(column.name).snake();
    const bool is_only_label = table.meaning({Label}) == Names{column.name};
    if (is_only_label && (names_plain_label(own) || own.starts_with(table.noun)))
      return branch.role;
    return own.starts_with(table.noun) ? branch.role + own.substr(table.noun.size())
                                       : branch.role + "_" + own;
  }

  void add_attribute(const Branch& branch, const TableColumn& column) {
    std::string wanted = name_for(branch, column);
    if (flat_.names().is_taken(wanted)) wanted = branch.role + "_" + Phrase(column.name).snake();
    const std::string name = flat_.take(*branch.stop, column.name, wanted);
    Names& history = dimension_.history;
    Names& overwrite = dimension_.overwrite;
    if (contains(table_.key + history + overwrite, name)) return;
    // Another label of a linked row is a move, such as to another city. The member's own is mended.
    const bool is_passing = column.meaning == Label
                                ? branch.role.empty()
                                : names_passing_detail(column.name) || column.type.is_time() ||
                                      column.type.is(Kind::Json) || column.meaning == Quantity ||
                                      column.meaning == Amount;
    (is_passing ? overwrite : history).push_back(name);
    if (column.type.is(Kind::Text)) draft_.groups[dimension_.name].push_back(name);
  }

  void avoid_clashes() {
    const Bookkeeping own;
    const Names columns = table_.key + dimension_.history + dimension_.overwrite;
    for (const std::string& name : {own.valid_from, own.valid_to, own.version, own.is_current,
                                    own.is_deleted, own.is_inferred}) {
      if (contains(columns, name))
        dimension_.names.emplace_back(name, flat_.names().claim("dim_" + name));
    }
  }

  Draft& draft_;
  const Table& table_;
  Flattening flat_;
  Dimension dimension_;
  std::queue<Branch> waiting_;
  Namer roles_;
  int tables_ = 0;
};

}  // namespace

void add_dimension(Draft& draft, const Table& table) { DimensionChoice(draft, table).add(); }

}  // namespace tidemark::proposal
