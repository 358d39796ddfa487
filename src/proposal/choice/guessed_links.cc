#include "proposal/choice/guessed_links.h"

#include <algorithm>
#include <tuple>

#include "proposal/phrase.h"
#include "proposal/vocabulary.h"

namespace tidemark::proposal {
namespace {

/// A table whose key is one column.
struct Candidate {
  std::size_t index;
  const Table* table;
  const TableColumn* key;
  Phrase noun;
  Phrase key_name;
  bool key_is_telling;  ///< `customer_id` is, and `id` is not.
};

/// From worst to best. The examples are of a column that points to the table `shop_customer`.
enum class Likeness : std::uint8_t {
  None,
  EndOfNoun,  ///< `customer_id`
  Qualified,  ///< `billed_shop_customer_id`
  SameAsKey,  ///< `cust_no`, if that is the name of the key
  SameAsNoun  ///< `shop_customer_id`
};

bool are_comparable(const Type& left, const Type& right) {
  const auto is_whole = [](const Type& type) {
    return type.is_integer() || (type.is(Kind::Decimal) && type.scale == 0);
  };
  return is_whole(left) ? is_whole(right) : left == right && !left.is_time();
}

class Guess {
 public:
  Guess(const Table& table, const TableColumn& column)
      : table_(table), column_(column), name_(column.name), reference_(column.name) {}

  [[nodiscard]] const Candidate* best_of(const std::vector<Candidate>& candidates) const {
    const Candidate* best = nullptr;
    std::tuple<Likeness, std::size_t, bool> highest;
    for (const Candidate& candidate : candidates) {
      const Likeness found = likeness(candidate);
      if (found == Likeness::None) continue;
      const std::tuple score{found,
                             found == Likeness::Qualified ? candidate.noun.letters().size() : 0,
                             is_neighbour(*candidate.table)};
      if (score == highest) best = nullptr;
      if (score > highest) best = &candidate;
      highest = std::max(highest, score);
    }
    return best;
  }

 private:
  [[nodiscard]] bool is_neighbour(const Table& other) const {
    return other.path.size() == table_.path.size() &&
           (other.path.size() == 1 || other.path.front() == table_.path.front());
  }

  [[nodiscard]] Likeness likeness(const Candidate& to) const {
    if (!are_comparable(column_.type, to.key->type)) return Likeness::None;
    const bool is_own = to.table == &table_;
    if (is_own && reference_.means_own_table()) return Likeness::SameAsNoun;
    const bool is_same = stem_.letters() == to.noun.letters();
    const bool is_qualified = !is_same && stem_.ends_in(to.noun);
    if (!is_same && !is_qualified && !to.noun.ends_in(stem_)) {
      return has_name_of_key(to) ? Likeness::SameAsKey : Likeness::None;
    }
    if (!reference_.suits(to.key->name)) return Likeness::None;
    if (is_same && !is_own) return Likeness::SameAsNoun;
    if (is_key()) return Likeness::None;
    if (has_name_of_key(to)) return Likeness::SameAsKey;
    if (is_qualified) return Likeness::Qualified;
    return is_own ? Likeness::None : Likeness::EndOfNoun;
  }

  [[nodiscard]] bool is_key() const { return table_.key == Names{column_.name}; }
  [[nodiscard]] bool has_name_of_key(const Candidate& to) const {
    return to.key_is_telling && to.key_name.letters() == name_.letters() && !is_key();
  }

  const Table& table_;
  const TableColumn& column_;
  Phrase name_;
  Reference reference_;
  Phrase stem_{reference_.stem};
};

std::vector<Candidate> candidates_in(const Schema& schema) {
  std::vector<Candidate> candidates;
  for (std::size_t index = 0; index < schema.size(); ++index) {
    const Table& table = schema[index];
    if (table.key.size() != 1) continue;
    const std::string& key = table.key.front();
    candidates.push_back(
        {.index = index,
         .table = &table,
         .key = table.column(key),
         .noun = Phrase(table.noun),
         .key_name = Phrase(key),
         .key_is_telling = !Reference(key).stem.empty() && !names_plain_label(key)});
  }
  return candidates;
}

}  // namespace

void guess_links(Schema& schema) {
  const std::vector<Candidate> candidates = candidates_in(schema);
  for (Table& table : schema) {
    for (const TableColumn& column : table.columns) {
      if (table.links_by(column.name)) continue;
      if (const Candidate* target = Guess(table, column).best_of(candidates)) {
        table.links.push_back({.columns = {column.name},
                               .target = target->index,
                               .target_columns = target->table->key,
                               .guessed = true});
      }
    }
  }
}

}  // namespace tidemark::proposal
