// Which tables record events, and which describe the things that events are about.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proposal/schema.h"

namespace tidemark::proposal {

enum class Nature : std::uint8_t {
  Thing,     ///< A customer, a product, a country.
  Event,     ///< Has a time of its own.
  Line,      ///< Part of an event, whose time it shares.
  Level,     ///< Measures things at no stated time, like the stock of each product in each shop.
  Junction,  ///< Only leads from events to things, like a copy of a book in a library.
  Bridge,    ///< Pairs two things, many to many.
};

/// Refers to the schema, which must outlive it.
class Natures {
 public:
  explicit Natures(const Schema& schema);

  [[nodiscard]] Nature of(const Table& table) const { return entry(table).nature; }
  [[nodiscard]] bool happens(const Table& table) const {
    return of(table) == Nature::Event || of(table) == Nature::Line;
  }
  /// The link from a line to its event, or to a larger line. Null for any other table.
  [[nodiscard]] const Link* header_of(const Table& table) const { return entry(table).header; }
  [[nodiscard]] bool has_lines(const Table& table) const;
  [[nodiscard]] bool is_referred_to(const Table& table) const {
    return !entry(table).referrers.empty();
  }

 private:
  struct Entry {
    Nature nature = Nature::Thing;
    const Link* header = nullptr;
    std::vector<const Table*> referrers;  // Other than itself.
  };

  [[nodiscard]] const Entry& entry(const Table& table) const {
    return entries_[&table - schema_.data()];
  }
  [[nodiscard]] bool is_event(const Table& table) const;
  [[nodiscard]] const Link* find_header(const Table& table) const;
  [[nodiscard]] bool is_within(const Table& part, const Table& whole) const;
  [[nodiscard]] Nature timeless_nature(const Table& table) const;

  const Schema& schema_;
  std::vector<Entry> entries_;
};

/// The column that best says when a row's event happened. Empty if there is none.
std::string event_time(const Table& table);

}  // namespace tidemark::proposal
