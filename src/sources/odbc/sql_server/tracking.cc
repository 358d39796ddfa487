// A position is a change tracking version. Each project marks the tables that it follows with an
// extended property, whose value is 1 if it was tidemark that turned their tracking on.
#include <fmt/format.h>

#include <algorithm>

#include "sources/odbc/sql_server/recorders.h"

namespace tidemark::odbc {
namespace {

constexpr const char* kDatabaseIsTracked =
    "SELECT 1 FROM sys.change_tracking_databases WHERE database_id = DB_ID()";

// Schema, table, project and value.
constexpr const char* kMarks = R"(
  SELECT OBJECT_SCHEMA_NAME(major_id), OBJECT_NAME(major_id), name, CAST(value AS INT)
  FROM sys.extended_properties WHERE class = 1 AND minor_id = 0 AND name LIKE 'tidemark[_]%')";

// NULL if the table is not tracked, or this user may not see that.
constexpr const char* kVersions =
    "SELECT CHANGE_TRACKING_MIN_VALID_VERSION(OBJECT_ID({})), CHANGE_TRACKING_CURRENT_VERSION()";

class TrackingRecorder final : public Recorder {
 public:
  TrackingRecorder(const Connection& connection, const Vendor& vendor, std::string subscriber)
      : connection_(connection), vendor_(vendor), subscriber_(std::move(subscriber)) {}

  Names installation(std::span<const Follower> followers) override {
    const auto marks = connection_.query(kMarks);
    Names statements;
    for (const Names& mark : marks) {
      const Names path{mark[0], mark[1]};
      const auto follows = [&](const Follower& follower) { return follower.relation.path == path; };
      if (mark[2] != subscriber_ || std::ranges::any_of(followers, follows)) continue;
      statements.push_back(property("drop", path));
      if (mark[3] == "1" && marks_on(marks, path).size() == 1) {
        statements.push_back(fmt::format("ALTER TABLE {}.{} DISABLE CHANGE_TRACKING",
                                         vendor_.name(mark[0]), vendor_.name(mark[1])));
      }
    }
    if (followers.empty()) return statements;
    if (!allows_snapshots(connection_)) statements.emplace_back(kAllowSnapshots);
    if (connection_.query(kDatabaseIsTracked).empty()) {
      statements.emplace_back(
          "ALTER DATABASE CURRENT SET CHANGE_TRACKING = ON (CHANGE_RETENTION = 7 DAYS, "
          "AUTO_CLEANUP = ON)");
    }
    for (const Follower& follower : followers) {
      for (const std::string& statement :
           track(follower.relation, marks_on(marks, follower.relation.path))) {
        if (!std::ranges::contains(statements, statement)) statements.push_back(statement);
      }
    }
    return statements;
  }

  void require(const Follower& follower) override {
    if (!allows_snapshots(connection_))
      throw not_set_up("the database does not allow snapshot isolation");
    if (versions(follower.relation)[0].empty()) {
      throw not_set_up(follower.relation.sql +
                       " is not tracked, or this user lacks VIEW CHANGE TRACKING on it");
    }
  }

  std::vector<Backlog> read(std::span<const Follower> followers) override {
    std::vector<Backlog> backlogs;
    for (const Follower& follower : followers) {
      const Names range = versions(follower.relation);
      Backlog& backlog = backlogs.emplace_back(Backlog{.position = range[1]});
      for (const SourceColumn& column : follower.relation.columns)
        backlog.layout = fingerprint(backlog.layout + column.name);
      // A truncation raises the lowest version, perhaps only to the one that was read last.
      if (range[0] == range[1]) backlog.may_lack_deletes = true;
      const auto last = parse_number(follower.position);
      if (!last) continue;
      backlog.lost = last < parse_number(range[0]) || last > parse_number(range[1]);
      if (!backlog.lost && follower.position != backlog.position)
        read_changes(follower.relation, *last, backlog.changes);
    }
    return backlogs;
  }

  [[nodiscard]] const Spelling& spelling() const override { return vendor_; }

 private:
  static std::vector<Names> marks_on(std::vector<Names> marks, const Names& path) {
    std::erase_if(marks, [&](const Names& mark) { return Names{mark[0], mark[1]} != path; });
    return marks;
  }

  [[nodiscard]] Names versions(const Relation& relation) const {
    return connection_.query(fmt::format(kVersions, unicode_literal(relation.sql))).at(0);
  }

  [[nodiscard]] std::string property(std::string_view verb, const Names& path) const {
    return fmt::format(
        "EXEC sys.sp_{}extendedproperty @name = {}, @level0type = 'SCHEMA', @level0name = {}, "
        "@level1type = 'TABLE', @level1name = {}",
        verb, unicode_literal(subscriber_), unicode_literal(path.front()),
        unicode_literal(path.back()));
  }

  [[nodiscard]] Names track(const Relation& relation, const std::vector<Names>& marks) const {
    if (relation.primary_key.empty()) {
      throw Error(Fault::Source, relation.sql + " has no primary key, so it cannot be tracked",
                  "Use another `capture`.");
    }
    Names statements;
    if (versions(relation)[0].empty())
      statements.push_back(fmt::format("ALTER TABLE {} ENABLE CHANGE_TRACKING", relation.sql));
    const bool is_ours =
        !statements.empty() ||
        std::ranges::contains(marks, "1", [](const Names& mark) { return mark[3]; });
    if (!std::ranges::contains(marks, subscriber_, [](const Names& mark) { return mark[2]; })) {
      statements.push_back(
          fmt::format("{}, @value = {:d}", property("add", relation.path), is_ours));
    }
    return statements;
  }

  /// Of the row before a change, only the key is known.
  void read_changes(const Relation& relation, std::int64_t last, Recording& recording) const {
    Names names;
    Names values;
    Names keys;
    Names matches;
    for (const SourceColumn& column : relation.columns) {
      const std::string name = vendor_.name(column.name);
      names.push_back(column.name);
      values.push_back(fmt::format("{} AS {}", vendor_.value(column, {}), name));
      if (!contains(relation.primary_key, column.name)) continue;
      keys.push_back(
          fmt::format("(SELECT {} FROM (SELECT c.{}) k)", vendor_.value(column, {}), name));
      matches.push_back(fmt::format("t.{0} = c.{0}", name));
    }
    recording.name_columns(names);
    Cursor cursor(connection_);
    cursor.execute(fmt::format(
        "SELECT r.*, {} FROM CHANGETABLE(CHANGES {}, {}) c OUTER APPLY (SELECT {}, 1 AS "
        "tidemark_found FROM {} t WHERE {}) r",
        join(keys), relation.sql, last, join(values), relation.sql, join(matches, " AND ")));
    while (const SpelledRow* row = cursor.next()) {
      Image before;
      Image after;
      std::size_t key = names.size() + 1;
      for (std::size_t index = 0; index < names.size(); ++index) {
        before.add(contains(relation.primary_key, names[index]) ? row->at(key++) : kUnknownValue);
        if (row->at(names.size()).form == Spelled::Form::Value) after.add(row->at(index));
      }
      recording.add_change({}, before, after);
    }
  }

  const Connection& connection_;
  const Vendor& vendor_;
  std::string subscriber_;
};

}  // namespace

std::unique_ptr<Recorder> record_by_tracking(const Connection& connection, const Vendor& vendor,
                                             const std::string& subscriber) {
  return std::make_unique<TrackingRecorder>(connection, vendor, subscriber);
}

}  // namespace tidemark::odbc
