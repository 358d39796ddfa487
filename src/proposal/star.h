// A proposed project. Its entries mirror those of tidemark.yml, and carry their reasons as notes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "proposal/schema.h"

namespace tidemark::proposal {

/// `name: value` entries. One with an empty value is a bare name.
using Entries = std::vector<std::pair<std::string, std::string>>;

struct Feed {
  std::string name;
  Names notes;
  Names path;
  std::optional<FileSet> files;
  std::int64_t rows = 0;
  Names key;  ///< Only where the source declares none.
  Entries rename;
  Names secrets;
  Names bulk;
  std::string watermark;
  std::string changed_at;
  bool is_counted = false;  ///< Its rows become facts.
  bool is_loaded = false;   ///< If not, it is only offered.
  std::string use;          ///< What becomes of it, or why nothing does.
};

struct Lookup {
  std::string from;
  Entries match;
  Entries take;
  std::string at;
};

struct FlatTable {
  std::string name;
  Names notes;
  std::string from;
  std::vector<Lookup> lookups;
};

struct Dimension {
  std::string name;
  std::string from;
  std::string surrogate_key;
  Names history;
  Names overwrite;
  Entries names;
};

struct DimensionRole {
  std::string surrogate_key;
  std::string dimension;
  Names columns;
};

struct Fact {
  std::string name;
  Names notes;
  std::string from;
  std::string time;
  std::vector<DimensionRole> roles;
  Entries columns;
};

struct MonthlyRollup {
  std::string name;
  std::string from;
  Names by;
  Entries measures;
};

struct Star {
  std::vector<Feed> feeds;  ///< One for each table of the schema, in its order.
  std::vector<FlatTable> tables;
  std::vector<Dimension> dimensions;
  std::string calendar;  ///< Its name, if any fact has a time.
  std::vector<Fact> facts;
  std::vector<MonthlyRollup> rollups;
};

/// A pure function. Whatever it guesses wrong, each fact has one row for each row of its table.
Star choose_star(Schema schema);

}  // namespace tidemark::proposal
