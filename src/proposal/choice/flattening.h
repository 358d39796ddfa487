#pragma once

#include <deque>
#include <optional>
#include <string>

#include "proposal/phrase.h"
#include "proposal/star.h"

namespace tidemark::proposal {

/// What a link is to its table: `ship_address` for `ShipAddressId`.
std::string role_of(const Schema& schema, const Link& link);

/// Widens one table with columns of those that its links lead to. A lookup is made only once a
/// column is taken through it, and after those that it depends on.
class Flattening {
 public:
  /// A table, as reached by one way.
  struct Stop {
    const Table* table = nullptr;
    Stop* previous = nullptr;
    Link link;
    std::string at;
    std::optional<std::size_t> lookup;

    [[nodiscard]] int distance() const {
      return previous == nullptr ? 0 : previous->distance() + 1;
    }
    [[nodiscard]] bool came_through(const Table& other) const {
      return table == &other || (previous != nullptr && previous->came_through(other));
    }
  };

  Flattening(const Schema& schema, const Table& table);

  Stop& start() { return stops_.front(); }
  /// `at` is the lookup's, and counts only the first time.
  Stop& follow(Stop& from, const Link& link, const std::string& at = {});
  /// The name under which the flat table has a column of `stop`: `wanted`, if that is still free.
  std::string take(Stop& stop, const std::string& column, const std::string& wanted);
  std::string take(Stop& stop, const std::string& column);

  /// The names of the flat table's columns, to which its user may add.
  Namer& names() { return names_; }
  void note(std::string sentence) { flat_.notes.push_back(std::move(sentence)); }

  /// Adds the flat table to `star`, if anything was taken. Returns the step to read.
  std::string finish(Star& star, Namer& steps);

 private:
  Lookup& lookup_for(Stop& stop);

  const Schema& schema_;
  std::deque<Stop> stops_;
  Namer names_;
  FlatTable flat_;
};

}  // namespace tidemark::proposal
