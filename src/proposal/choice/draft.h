// The star while it is being chosen, and the steps that fill it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "proposal/choice/natures.h"
#include "proposal/phrase.h"
#include "proposal/star.h"

namespace tidemark::proposal {

struct Draft {
  /// `interpreted` must outlive the draft.
  explicit Draft(const Schema& interpreted);

  /// The name of the table's dimension. Asking for it is what gives the table one.
  const std::string& dimension_of(const Table& table);
  const std::string& calendar();
  /// For a table that has a dimension, a fact or a rollup: `noun_ending`.
  std::string name_step(const Table& table, std::string_view ending);

  const Schema& schema;
  Natures natures;
  Namer steps;
  std::map<const Table*, std::string> dimensions;
  /// For each fact and dimension, the columns by which a rollup could be grouped.
  std::map<std::string, Names> groups;
  Star star;
};

/// Adds the table's fact. Returns the names of its columns that can be summed.
Names add_fact(Draft& draft, const Table& table);
/// Once it is settled which tables have one.
void add_dimension(Draft& draft, const Table& table);
/// Once the fact's dimensions are there.
void add_rollup(Draft& draft, const Table& table, const Fact& fact, const Names& sums);
/// Last, since it depends on what reads the table.
void add_feed(Draft& draft, const Table& table);

/// A column's name in an expression.
std::string in_sql(const std::string& column);

}  // namespace tidemark::proposal
