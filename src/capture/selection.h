#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/state.h"
#include "sources/source.h"

namespace tidemark {

/// The columns and rows that a feed takes from its table or query.
class Selection {
 public:
  /// `past` is the feed's state, if it has run. Fails by name if the source has lost a column
  /// that the project needs.
  Selection(const Project& project, const Step& step, const Source& source, Relation relation,
            const State* past);

  [[nodiscard]] const Relation& relation() const { return relation_; }
  /// Under the feed's names, and with the types in which they are read.
  [[nodiscard]] const Columns& columns() const { return columns_; }
  void read_as(Columns columns) { columns_ = std::move(columns); }
  /// Gives the column a type that holds the value, so that reading can start again.
  const Column& widen(const Misfit& misfit);

  /// Empty for a bag.
  [[nodiscard]] Names key() const;
  [[nodiscard]] bool key_is_primary() const { return key_is_primary_; }
  [[nodiscard]] bool key_is_certain() const { return key_is_primary_ && relation_.strict_key; }

  /// Whether an index can find a range of the key's first column.
  [[nodiscard]] bool key_is_indexed() const {
    return key_is_primary_ && read_[key_.front()].name == relation_.primary_key.front();
  }

  /// The position of a column that the project file names, by the feed's name or the source's.
  [[nodiscard]] std::size_t index_of(const Word& name) const;
  [[nodiscard]] const SourceColumn& source_column(std::size_t index) const { return read_[index]; }

  /// `FROM … WHERE …` for the feed's rows that meet `condition`, which has the source's names.
  [[nodiscard]] std::string from_where(const std::string& condition) const;
  /// Those rows as a subquery with columns().
  [[nodiscard]] std::string rows(const std::string& condition = kEveryRow) const;

 private:
  void require_used_columns(const Project& project, const State& past) const;
  void choose_columns(const State* past);

  const Step& step_;
  const FeedSpec& spec_;
  const SourceSql& sql_;
  Relation relation_;
  std::vector<SourceColumn> read_;
  Columns columns_;
  std::vector<std::size_t> key_;
  bool key_is_primary_ = false;
};

}  // namespace tidemark
