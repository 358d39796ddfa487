#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/state.h"
#include "project/project.h"
#include "rows/cells.h"
#include "warehouse/warehouse.h"

namespace tidemark {

/// The schema of everything in the warehouse that is not for users.
inline constexpr std::string_view kPrivateSchema = "_tidemark";

/// What a step may keep a private table for.
inline constexpr auto kTablePurposes =
    std::to_array<std::string_view>({"changes", "forgotten", "files", "loads", "owners", "hidden",
                                     "trail", "keys", "retired", "imported"});

/// One of kTablePurposes. Any other word does not compile, so `drop` cannot miss a table.
struct TablePurpose {
  consteval TablePurpose(const char* word) : name(word) {
    if (!std::ranges::contains(kTablePurposes, name))
      throw std::logic_error("add it to kTablePurposes");
  }
  std::string_view name;
};

/// The quoted name of one of a step's private tables.
std::string private_table(std::string_view step, TablePurpose purpose);
/// Those of all that it may have.
Names private_tables(std::string_view step);

struct Counts {
  std::int64_t added = 0;
  std::int64_t changed = 0;
  std::int64_t deleted = 0;

  [[nodiscard]] std::int64_t total() const { return added + changed + deleted; }
  Counts& operator+=(const Counts& other);
};

/// One row that a step adds, changes or deletes.
struct Difference {
  std::string change;
  std::string key;
  std::string detail;
};

/// What a step is asked to do.
struct Orders {
  std::int64_t run = 0;
  Instant now;
  bool thorough = false;  ///< Trust no position: compare or recompute everything.
  bool allow_deletes = false;
  bool list_differences = false;
  bool rehearsal = false;  ///< It will be rolled back, so nothing outside the warehouse may change.
};

/// The states of the steps that have run, by name.
class States {
 public:
  virtual ~States() = default;
  [[nodiscard]] virtual const State* find(const std::string& step) const = 0;
};

/// A table that lasts until the step commits.
struct Temp {
  std::string name;
  std::int64_t rows = 0;
  std::string probe;  ///< What to join to a large table in its place. See Dialect::few().

  [[nodiscard]] bool is_few() const { return rows <= 100'000; }
};

/// One step's turn: its state, and the warehouse in an open transaction. A step changes `state`
/// freely; the engine stores it if the step returns, and discards everything if it throws.
///
/// Working columns in the model's SQL start with two underscores.
class Work {
 public:
  Work(Warehouse& warehouse, const Project& of_project, const Step& of_step, const States& states,
       Orders given, State initial);

  Warehouse& db;
  const Dialect& dialect;
  const Project& project;
  const Step& step;
  const Orders orders;
  State state;
  Counts counts;
  std::vector<Difference> differences;

  [[nodiscard]] const std::string& name() const { return step.name.text; }
  [[nodiscard]] bool edited() const { return state.definition != step.definition; }

  /// Treats the entry as edited: what the step holds no longer follows from its position.
  void start_over() { state.definition.clear(); }

  [[nodiscard]] const State* find_state(const std::string& other) const;
  /// The state of a step that this one reads, which has therefore run.
  [[nodiscard]] const State& input(const std::string& other) const;

  /// Follows another step beyond the inputs, under a label of its own.
  void follow(const std::string& other, const std::string& label);
  /// Where this step stands in what it follows; -1 if it has not begun.
  [[nodiscard]] std::int64_t position(const std::string& label) const;
  /// Whether the changes since that position are no longer, or not yet, enough to go on.
  [[nodiscard]] bool lost_track_of(const std::string& label) const;
  [[nodiscard]] bool has_news_from(const std::string& label) const;
  [[nodiscard]] bool has_news() const;
  /// Whether all keys are dirty: on a first load, after an edit, or on request.
  [[nodiscard]] bool must_recompute() const;

  Temp temp(const std::string& select);
  Temp temp(RowStream& stream);
  Rows rows(const std::string& select);
  /// The first cell of the first row, or NULL.
  Cell value(const std::string& select);
  /// Replaces any table of that name with an empty one.
  void create(const std::string& table, const Columns& columns);
  void create_if_missing(const std::string& table, const Columns& columns);

  [[nodiscard]] std::string cast(const std::string& value, const Type& type) const;
  /// `CAST(NULL AS type) AS name, …`
  [[nodiscard]] std::string nulls(const Columns& columns) const;

  /// Brings `state` up to date with what has been done, and drops the temporary tables.
  void conclude();
  void drop_temps();

 private:
  [[nodiscard]] std::string definitions(const Columns& columns) const;
  std::string new_temp_name();
  [[nodiscard]] Temp filled(const std::string& table, std::int64_t count) const;

  const States& states_;
  std::map<std::string, std::string> followed_;  // Steps, by label.
  Names temps_;
};

}  // namespace tidemark
