#include "sources/triggers.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "rows/cells.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

struct Position {
  struct Range {
    std::int64_t first = 0;
    std::int64_t last = 0;
  };

  std::string marker;       ///< As it was seen.
  std::string next_marker;  ///< As it is once `read` is pruned.
  std::vector<Range> read;  ///< In order.
  std::string table;

  static Position parse(const std::string& text) {
    const Names lines = split(text, '\n');
    if (lines.size() < 4) return {};
    Position position{.marker = lines[0],
                      .next_marker = lines[1],
                      .table = join(Names(lines.begin() + 3, lines.end()), "\n")};
    const Names ends = split(lines[2], ' ');
    for (std::size_t i = 0; i + 1 < ends.size(); i += 2) {
      position.read.push_back({.first = std::stoll(ends[i]), .last = std::stoll(ends[i + 1])});
    }
    return position;
  }

  [[nodiscard]] std::string text() const {
    Names ends;
    for (const auto [first, last] : read) ends.push_back(fmt::format("{} {}", first, last));
    return join({marker, next_marker, join(ends, " "), table}, "\n");
  }

  [[nodiscard]] bool has_read(std::int64_t seq) const {
    const auto range = std::ranges::lower_bound(read, seq, {}, &Range::last);
    return range != read.end() && range->first <= seq;
  }

  void add(std::int64_t seq) {
    if (read.empty() || read.back().last + 1 < seq) read.push_back({.first = seq});
    read.back().last = seq;
  }
};

/// A batch of a change table's rows.
class ChangeRows {
 public:
  static constexpr std::string_view kSelect = "seq, made_at, op, txn, names, old_row, new_row";
  enum Text : std::uint8_t { kOp = 2, kTxn, kNames, kOld, kNew };

  static Columns columns() {
    return Columns(2, {.type = {.kind = Kind::BigInt}}) +
           Columns(5, {.type = {.kind = Kind::Blob}});
  }

  explicit ChangeRows(const Batch& batch) : arrays_(batch->columns()) {}

  [[nodiscard]] std::int64_t seq(std::int64_t row) const { return integer(0, row); }
  [[nodiscard]] std::string_view text(Text column, std::int64_t row) const {
    return static_cast<const arrow::BinaryArray&>(*arrays_[column]).GetView(row);
  }
  [[nodiscard]] Commit commit(std::int64_t row) const {
    const std::string_view txn = text(kTxn, row);
    return {.id = txn.empty() ? seq(row)
                              : static_cast<std::int64_t>(std::hash<std::string_view>{}(txn)),
            .at = instant_at(integer(1, row))};
  }

 private:
  [[nodiscard]] std::int64_t integer(std::size_t column, std::int64_t row) const {
    return static_cast<const arrow::Int64Array&>(*arrays_[column]).Value(row);
  }

  arrow::ArrayVector arrays_;
};

/// Copies a change table's rows into a recording.
class Copier {
 public:
  Copier(const Triggers& triggers, const Relation& relation, Recording& recording)
      : triggers_(triggers), relation_(relation), recording_(recording) {}

  void copy(const ChangeRows& rows, std::int64_t row) {
    const std::string_view op = rows.text(ChangeRows::kOp, row);
    if (op == "T") return recording_.add_truncation(rows.commit(row));
    if (op != "C") {
      return recording_.note_gap("its triggers were installed anew, or no longer fit its columns");
    }
    if (const std::string_view names = rows.text(ChangeRows::kNames, row); names != names_) {
      names_ = names;
      SpelledRow values;
      split(names, after_).unpack(values);
      recording_.name_columns(triggers_.columns_in(values, relation_));
    }
    recording_.add_change(rows.commit(row), split(rows.text(ChangeRows::kOld, row), before_),
                          split(rows.text(ChangeRows::kNew, row), after_));
  }

 private:
  const Image& split(std::string_view row, Image& image) const {
    image.clear();
    if (!row.empty()) triggers_.split(row, image);
    return image;
  }

  const Triggers& triggers_;
  const Relation& relation_;
  Recording& recording_;
  std::string names_;
  Image before_;
  Image after_;
};

class TriggerRecorder final : public Recorder {
 public:
  TriggerRecorder(Source& source, std::unique_ptr<Triggers> triggers, const std::string& subscriber)
      : source_(source), triggers_(std::move(triggers)), prefix_(subscriber + "_") {}

  Names installation(std::span<const Follower> followers) override {
    std::vector<SourceObject> unwanted = triggers_->present(prefix_);
    Names creations;
    Names settled;  // Followers may share an object.
    for (const Follower& follower : followers) {
      const std::size_t before = creations.size();
      for (const SourceObject& object : triggers_->wanted(name_for(follower), follower.relation)) {
        if (std::ranges::contains(settled, object.name)) continue;
        settled.push_back(object.name);
        const auto is_it = [&](const SourceObject& other) {
          return other.name == object.name && other.version.contains(object.version);
        };
        if (std::erase_if(unwanted, is_it) == 0) creations.append_range(object.create);
      }
      if (creations.size() > before) {
        creations.push_back(fmt::format("INSERT INTO {} (op) VALUES ('G')", table_of(follower)));
      }
    }
    Names drops;
    for (const SourceObject& object : unwanted) drops.append_range(object.drop);
    const Names statements = drops + creations;
    // A client may go on after an error, and a trigger without its table would fail every write.
    return statements.empty() || !triggers_->is_transactional()
               ? statements
               : Names{"BEGIN"} + statements + Names{"COMMIT"};
  }

  void require(const Follower& follower) override {
    if (!present_) present_ = triggers_->present(prefix_);
    for (const SourceObject& object : triggers_->wanted(name_for(follower), follower.relation)) {
      const auto found = std::ranges::find(*present_, object.name, &SourceObject::name);
      if (found == present_->end()) throw not_set_up("the source has no working " + object.name);
      if (!found->version.contains(object.version)) outdated_.push_back(follower.feed);
    }
    triggers_->require_rights(table_of(follower));
  }

  std::vector<Backlog> read(std::span<const Follower> followers) override {
    std::vector<Backlog> backlogs;
    for (const Follower& follower : followers) backlogs.push_back(backlog_of(follower));
    return backlogs;
  }

  [[nodiscard]] const Spelling& spelling() const override { return triggers_->spelling(); }

  void acknowledge(const Names& positions) override {
    for (const std::string& text : positions) {
      const Position position = Position::parse(text);
      if (position.read.empty()) continue;
      // The marker moves first, so that an older position can never meet a pruned table unwarned.
      source_.execute(fmt::format("UPDATE {} SET txn = {} WHERE seq = -1 AND txn = {}",
                                  position.table, sql::literal(position.next_marker),
                                  sql::literal(position.marker)));
      if (marker_of(position.table) == position.next_marker) prune(position);
    }
  }

  Retained retained(const std::string& position) override {
    if (position.empty()) return {};
    return {.rows = only_value("SELECT count(*) - 1 FROM " + Position::parse(position).table,
                               Kind::BigInt)
                        .integer()};
  }

 private:
  [[nodiscard]] std::string name_for(const Follower& follower) const {
    return prefix_ + fingerprint(fold_case(follower.feed) + follower.relation.sql).substr(0, 10);
  }

  [[nodiscard]] std::string table_of(const Follower& follower) const {
    return triggers_->table(name_for(follower), follower.relation);
  }

  Cell only_value(const std::string& query, Kind kind) {
    const Rows rows = to_rows(*source_.read(query, {{.type = {.kind = kind}}}), Zone{});
    return rows.empty() ? Cell{} : rows[0][0];
  }

  std::string marker_of(const std::string& table) {
    return only_value(fmt::format("SELECT txn FROM {} WHERE seq = -1", table), Kind::Text).text;
  }

  Backlog backlog_of(const Follower& follower) {
    const Position old = Position::parse(follower.position);
    Position reached{.marker = marker_of(table_of(follower)), .table = table_of(follower)};
    const bool follows = reached.table == old.table &&
                         (reached.marker == old.marker || reached.marker == old.next_marker);
    Backlog backlog{.lost = !follows && !follower.position.empty()};
    triggers_->inspect(follower.relation, backlog);
    if (contains(outdated_, follower.feed)) {
      backlog.changes.note_gap(
          "its triggers are older than its table until `tidemark setup` is run again");
    }

    Copier copier(*triggers_, follower.relation, backlog.changes);
    const Stream changes =
        read_ahead(source_.read(fmt::format("SELECT {} FROM {} WHERE seq > 0 ORDER BY seq",
                                            ChangeRows::kSelect, reached.table),
                                ChangeRows::columns()));
    while (const Batch batch = changes->next()) {
      const ChangeRows rows(batch);
      for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
        reached.add(rows.seq(row));
        if (follows && !old.has_read(rows.seq(row))) copier.copy(rows, row);
      }
    }
    reached.next_marker =
        reached.read.empty() ? reached.marker : std::to_string(micros(clock_now()));
    backlog.position = reached.text();
    return backlog;
  }

  /// In short transactions, which keep no writer waiting for long.
  void prune(const Position& position) {
    constexpr std::int64_t kRowsAtOnce = 20'000;
    constexpr std::size_t kRangesAtOnce = 200;
    Names ranges;
    std::int64_t rows = 0;
    const auto flush = [&] {
      source_.execute(fmt::format("DELETE FROM {} WHERE {}", position.table, join(ranges, " OR ")));
      ranges.clear();
      rows = 0;
    };
    for (const auto [first, last] : position.read) {
      for (std::int64_t from = first; from <= last; from += kRowsAtOnce) {
        const std::int64_t to = std::min(last, from + kRowsAtOnce - 1);
        ranges.push_back(fmt::format("seq BETWEEN {} AND {}", from, to));
        rows += to - from + 1;
        if (rows >= kRowsAtOnce || ranges.size() >= kRangesAtOnce) flush();
      }
    }
    if (!ranges.empty()) flush();
  }

  Source& source_;
  std::unique_ptr<Triggers> triggers_;
  std::string prefix_;
  std::optional<std::vector<SourceObject>> present_;
  Names outdated_;  // Feeds.
};

}  // namespace

Names Triggers::columns_in(const SpelledRow& names, const Relation& /*relation*/) const {
  return names | std::views::transform(&Spelled::text) | std::ranges::to<Names>();
}

std::unique_ptr<Recorder> record_by_triggers(Source& source, std::unique_ptr<Triggers> triggers,
                                             const std::string& subscriber) {
  return std::make_unique<TriggerRecorder>(source, std::move(triggers), subscriber);
}

std::string insert_marker(const std::string& table, std::string_view unique) {
  return fmt::format("INSERT INTO {} (seq, op, txn) VALUES (-1, 'M', {})", table, unique);
}

}  // namespace tidemark
