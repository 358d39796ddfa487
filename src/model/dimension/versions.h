// From an input's history to a dimension's versions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/journal.h"

namespace tidemark {

/// A dimension's entry, resolved against its input.
struct DimensionShape {
  enum class Treatment : std::uint8_t { History, Latest, First, Previous };

  struct Attribute {
    Column column;
    std::string source;  ///< The input's column.
    Treatment treatment;
  };

  DimensionShape(const DimensionSpec& spec, const State& input);

  [[nodiscard]] Columns attribute_columns() const;
  [[nodiscard]] bool versioned() const;

  Names key;
  std::optional<Column> effective;
  std::vector<Attribute> attributes;
};

/// Whether each member has exactly one state, and so one version.
bool has_single_versions(const DimensionShape& shape, const Journal& input);

/// The versions of the members in `scope`: key, attributes, `__opened` (when the change that
/// opened it took effect), `__version`, `__to` and `__gone`. With single versions, also `_seq`.
std::string versions(Work& work, const DimensionShape& shape, const Journal& input,
                     const Scope& scope);

}  // namespace tidemark
