#include "capture/recorded/sieve.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "capture/recorded/images.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

class Sieve {
 public:
  Sieve(const Feed& feed, const Spelling& spelling) : feed_(feed), spelling_(spelling) {
    for (const SourceColumn& column : feed.selection.relation().columns) {
      if (Word{.text = feed.spec.where}.mentions(column.name)) mentioned_.push_back(column);
    }
  }

  std::vector<bool> run(Recording& recording) {
    std::vector<Images::Aliases> names;
    names.reserve(mentioned_.size());
    for (const SourceColumn& column : mentioned_) names.push_back({column.name});
    for (Images images(recording, names); images.next();) {
      judge(images.before());
      judge(images.after());
      if (images.after() != nullptr && has_unknown(*images.after())) {
        recording.note_gap("a column that its `where` needs was not recorded");
      }
    }
    ask();
    return std::move(verdicts_);
  }

 private:
  static constexpr std::size_t kRowsPerQuestion = 200;
  static constexpr std::size_t kMostRemembered = 100'000;

  static bool has_unknown(const SpelledRow& row) {
    return std::ranges::contains(row, Spelled::Form::Unknown, &Spelled::form);
  }

  void judge(const SpelledRow* row) {
    verdicts_.push_back(row != nullptr);
    if (row == nullptr || has_unknown(*row)) return;
    std::string constants;
    for (const auto& [value, column] : std::views::zip(*row, mentioned_)) {
      constants += ", ";
      constants +=
          value.form == Spelled::Form::Null ? "NULL" : spelling_.constant(value.text, column);
    }
    if (const auto known = answers_.find(constants); known != answers_.end()) {
      verdicts_.back() = known->second;
      return;
    }
    waiting_[constants].push_back(verdicts_.size() - 1);
    if (waiting_.size() >= kRowsPerQuestion || ++waiting_rows_ >= kMostRemembered) ask();
  }

  /// The table itself leads the union, without rows, to lend it its types and collations. In a
  /// WHERE, the condition would be pushed into each arm, and meet the bare constants.
  void ask() {
    if (waiting_.empty()) return;
    const SourceSql& dialect = feed_.source.sql();
    const Relation& relation = feed_.selection.relation();
    std::string rows = "SELECT CAST(0 AS DECIMAL(9)) AS tidemark_row";
    for (const SourceColumn& column : mentioned_) rows += ", " + dialect.name(column.name);
    rows += fmt::format(" FROM {} WHERE 1 = 0", relation.sql);
    for (const auto& [number, waiting] : std::views::enumerate(waiting_)) {
      rows += fmt::format(" UNION ALL SELECT {}{}", number, waiting.first);
    }
    const Rows met = to_rows(
        *feed_.source.read(
            fmt::format("SELECT CASE WHEN {2} THEN tidemark_row END FROM ({0}) {1}", rows,
                        dialect.name(relation.path.back()), sql::enclosed(feed_.spec.where)),
            {{.type = Type::decimal(9, 0)}}),
        Zone{});
    if (answers_.size() > kMostRemembered) answers_.clear();
    std::vector<bool> meets(waiting_.size());
    for (const Row& row : met) {
      if (!row[0].null()) meets.at(row[0].integer()) = true;
    }
    for (const auto& [number, waiting] : std::views::enumerate(waiting_)) {
      for (const std::size_t verdict : waiting.second) verdicts_[verdict] = meets[number];
      answers_[waiting.first] = meets[number];
    }
    waiting_.clear();
    waiting_rows_ = 0;
  }

  const Feed& feed_;
  const Spelling& spelling_;
  std::vector<SourceColumn> mentioned_;
  std::vector<bool> verdicts_;
  // Both by the row's constants.
  std::unordered_map<std::string, bool> answers_;
  std::unordered_map<std::string, std::vector<std::size_t>> waiting_;
  std::size_t waiting_rows_ = 0;
};

}  // namespace

std::vector<bool> sieve(const Feed& feed, Recording& recording, const Spelling& spelling) {
  return feed.spec.where.empty() ? std::vector<bool>{} : Sieve(feed, spelling).run(recording);
}

}  // namespace tidemark
