#include <fmt/format.h>

#include <algorithm>
#include <queue>
#include <set>

#include "proposal/choice/draft.h"
#include "proposal/choice/flattening.h"
#include "proposal/vocabulary.h"

namespace tidemark::proposal {
namespace {

using enum Meaning;
using Stop = Flattening::Stop;

constexpr int kFarthestEvent = 3;

class FactChoice {
 public:
  FactChoice(Draft& draft, const Table& table)
      : draft_(draft), table_(table), flat_(draft.schema, table) {}

  Names add() {
    fact_.name = draft_.name_step(table_, "fact");
    const std::vector<Stop*> whole = with_headers();
    if (const std::string time = event_time(*whole.back()->table); !time.empty())
      fact_.time = flat_.take(*whole.back(), time);
    fact_.notes.push_back(grain(whole));
    add_roles();
    if (!fact_.time.empty()) add_date(fact_.time, "date");
    for (Stop* stop : whole) add_details(*stop);
    Names sums = add_measures();
    fact_.from = flat_.finish(draft_.star, draft_.steps);
    draft_.star.facts.push_back(std::move(fact_));
    return sums;
  }

 private:
  /// A correction of a header corrects its lines, so they follow its latest state.
  Stop& follow_to_event(Stop& from, const Link& link) { return flat_.follow(from, link, "latest"); }

  std::vector<Stop*> with_headers() {
    std::vector<Stop*> stops{&flat_.start()};
    while (const Link* header = draft_.natures.header_of(*stops.back()->table)) {
      stops.push_back(&follow_to_event(*stops.back(), *header));
    }
    return stops;
  }

  [[nodiscard]] std::string grain(const std::vector<Stop*>& whole) const {
    const std::string each = fmt::format("A row for each row of {}", table_.feed);
    if (fact_.time.empty()) return each + ". It has no time, so it shows how things stand now.";
    if (whole.size() == 1) return each + ".";
    const Table& header = *whole.back()->table;
    return fmt::format("{}, dated by {}{}.", each, header.feed,
                       header.has_measures() ? ", whose own sums are not repeated here" : "");
  }

  /// The things that the row names, and then those that its events and junctions name.
  void add_roles() {
    std::set<const Table*> seen{&table_};
    for (std::queue<Stop*> waiting({&flat_.start()}); !waiting.empty(); waiting.pop()) {
      Stop& stop = *waiting.front();
      for (const Link& link : stop.table->links) {
        const Table& target = draft_.schema[link.target];
        if (draft_.natures.of(target) == Nature::Thing) {
          add_role(stop, link);
        } else if (stop.distance() < kFarthestEvent && seen.insert(&target).second) {
          waiting.push(draft_.natures.happens(target) || fact_.time.empty()
                           ? &follow_to_event(stop, link)
                           : &flat_.follow(stop, link, fact_.time));
        }
      }
    }
  }

  void add_role(Stop& stop, const Link& link) {
    const Table& target = draft_.schema[link.target];
    const std::string role = role_of(draft_.schema, link);
    // A payment and its order may both name the customer. The nearer one stands.
    if (!played_.emplace(&target, role).second && stop.previous != nullptr) return;
    // That makes a lookup only if the link is to other columns than the key.
    Stop& member = follow_to_event(stop, link);
    Names columns;
    for (const std::string& part : target.key) columns.push_back(flat_.take(member, part));
    if (stop.previous == nullptr) replaced_.append_range(link.columns);
    fact_.roles.push_back({.surrogate_key = flat_.names().claim(role + "_sk"),
                           .dimension = draft_.dimension_of(target),
                           .columns = std::move(columns)});
  }

  void add_date(const std::string& column, const std::string& role) {
    fact_.roles.push_back({.surrogate_key = flat_.names().claim(role + "_sk"),
                           .dimension = draft_.calendar(),
                           .columns = {column}});
  }

  void add_details(Stop& stop) {
    const bool is_own = stop.previous == nullptr;
    for (const TableColumn& column : stop.table->columns) {
      const bool is_kept =
          column.meaning == Identifier
              ? is_own && !contains(replaced_, column.name)
              : std::ranges::contains(std::array{Detail, Label, Moment}, column.meaning);
      if (!is_kept) continue;
      const std::string name = flat_.take(stop, column.name);
      if (name == fact_.time) continue;
      if (column.meaning == Moment) add_date(name, Phrase(name).snake());
      if (column.type.is(Kind::Text) || names_currency(name))
        draft_.groups[fact_.name].push_back(name);
      if (!contains(table_.key, name)) keep(name);
    }
  }

  void keep(const std::string& name) {
    if (!std::ranges::contains(fact_.columns, name, &Entries::value_type::first))
      fact_.columns.emplace_back(name, "");
  }

  Names add_measures() {
    for (const std::string& name : table_.meaning({Quantity, Price, Amount})) keep(name);
    const Names quantities = table_.meaning({Quantity});
    const Names prices = table_.meaning({Price});
    if (quantities.empty()) return table_.meaning({Price, Amount});
    Names sums = table_.meaning({Quantity, Amount});
    if (!prices.empty() && std::ranges::none_of(table_.meaning({Amount}), names_total))
      sums.push_back(add_product(*table_.column(quantities[0]), *table_.column(prices[0])));
    return sums;
  }

  std::string add_product(const TableColumn& quantity, const TableColumn& price) {
    const auto discount = std::ranges::find_if(table_.columns, names_discount, &TableColumn::name);
    const bool is_gross = discount != table_.columns.end();
    std::string name = flat_.names().claim(is_gross ? "gross_amount" : "amount");
    if (is_gross) fact_.notes.push_back(fmt::format("{} is before {}.", name, discount->name));
    std::string factor = in_sql(quantity.name);
    // The product of two narrow integers would be as narrow.
    if (quantity.type.is_integer() && price.type.is_integer() && !price.type.is(Kind::BigInt))
      factor = fmt::format("CAST({} AS bigint)", factor);
    fact_.columns.emplace_back(name, fmt::format("{} * {}", factor, in_sql(price.name)));
    return name;
  }

  Draft& draft_;
  const Table& table_;
  Flattening flat_;
  Fact fact_;
  std::set<std::pair<const Table*, std::string>> played_;
  Names replaced_;  // By surrogate keys.
};

}  // namespace

Names add_fact(Draft& draft, const Table& table) { return FactChoice(draft, table).add(); }

}  // namespace tidemark::proposal
