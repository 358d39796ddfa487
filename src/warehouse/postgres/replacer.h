#pragma once

#include <map>
#include <string>

#include "warehouse/postgres/session.h"

namespace tidemark::postgres {

/// tidemark's own indexes have names that begin so.
inline constexpr std::string_view kIndexPrefix = "tidemark:";

/// Carries out CREATE OR REPLACE so that users' views, grants and indexes stay: what exists is
/// altered, not dropped. Its columns may then stand in another order than the statement's.
class Replacer {
 public:
  explicit Replacer(Session& session) : session_(session) {}

  /// Returns whether the table is a new one.
  bool replace_table(const Statement& create);
  void replace_view(const Statement& create);

 private:
  /// Each column's name and type.
  using Shape = std::vector<Names>;

  Shape shape_of(const std::string& table);
  void alter(const TableName& table, const Shape& held, const Shape& wanted);
  void drop_view(const std::string& view);

  Session& session_;
  std::map<std::string, Names> grants_;  // For the views that had to be dropped.
};

}  // namespace tidemark::postgres
