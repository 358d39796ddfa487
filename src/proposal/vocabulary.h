// What names usually mean. Every English word that a proposal relies on is behind this header.
// Names in other languages match nothing, and leave the choice to keys and types.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "proposal/schema.h"

namespace tidemark::proposal {

// Of tables.

/// `order_line` for `tblOrderLines`.
std::string noun_of(std::string_view table);
bool names_event(std::string_view noun);
/// The lines of an order, or of the like.
bool names_line(std::string_view noun);
/// A person, an organisation or a place of business.
bool names_party(std::string_view noun);
/// A party, or anything else that events are about.
bool names_thing(std::string_view noun);
/// An application's own records, such as its migrations and sessions.
bool names_plumbing(std::string_view noun);

// Of columns. `noun` is their table's.

/// Any but Meaning::Identifier, which only keys can tell.
Meaning meaning_of(const TableColumn& column, std::string_view noun);

/// `ship_address` and `id` for `ShipAddressId`. The ending is empty if it is none of an identifier.
struct Reference {
  explicit Reference(std::string_view column);

  std::string stem;
  std::string ending;

  /// Whether the ending fits a key of this name.
  [[nodiscard]] bool suits(std::string_view key) const;
  [[nodiscard]] bool means_own_table() const;
};

bool names_own_key(std::string_view column, std::string_view noun);
bool names_time(std::string_view column);
/// Digits that are no number, like a postal code.
bool names_code(std::string_view column);
/// Says nothing by itself, like `name`.
bool names_plain_label(std::string_view column);
/// A detail whose changes are corrections or noise, like a phone number.
bool names_passing_detail(std::string_view column);
bool names_deletion(std::string_view column);
bool names_currency(std::string_view column);
bool names_discount(std::string_view column);
/// What a whole line comes to.
bool names_total(std::string_view column);
/// Whether SQL can take it without quotes, as far as that is certain.
bool is_bare_in_sql(std::string_view column);

/// How well a time says when its row's event happened. Lower is better.
int rank_as_event_time(const TableColumn& column, std::string_view noun);
/// How well a report would be grouped by it. Lower is better.
std::optional<std::size_t> rank_as_group(std::string_view column);

}  // namespace tidemark::proposal
