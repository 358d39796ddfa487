// A position is the last LSN that was read, as 0x and twenty digits, so that they compare as text.
#include <fmt/format.h>

#include <algorithm>

#include "sources/odbc/sql_server/recorders.h"

namespace tidemark::odbc {
namespace {

constexpr const char* kIsEnabled =
    "SELECT 1 FROM sys.databases WHERE database_id = DB_ID() AND is_cdc_enabled = 1";

constexpr const char* kInstances = R"(
  SELECT capture_instance, OBJECT_SCHEMA_NAME(source_object_id), OBJECT_NAME(source_object_id)
  FROM cdc.change_tables)";

constexpr const char* kCapturedColumns =
    "SELECT name FROM sys.columns WHERE object_id = OBJECT_ID({}) AND name NOT LIKE '[_][_]$%'";

// They are captured, but always as NULL.
constexpr const char* kComputedColumns =
    "SELECT name FROM sys.computed_columns WHERE object_id = OBJECT_ID({})";

// The LSN before the oldest that the instance holds, and the newest of the database.
constexpr const char* kRange = R"(
  SELECT CONVERT(CHAR(22), sys.fn_cdc_decrement_lsn(sys.fn_cdc_get_min_lsn({})), 1),
         CONVERT(CHAR(22), sys.fn_cdc_get_max_lsn(), 1))";

// The commit time is kept in the server's zone.
constexpr const char* kChanges = R"(
  SELECT [__$operation], CONVERT(CHAR(22), [__$start_lsn], 1),
         DATEADD(MINUTE, -DATEPART(TZOFFSET, SYSDATETIMEOFFSET()), sys.fn_cdc_map_lsn_to_time([__$start_lsn])), {}
  FROM {} WHERE [__$start_lsn] > {} AND [__$start_lsn] <= {}
  ORDER BY [__$start_lsn], [__$command_id], [__$seqval], [__$operation])";

class CdcRecorder final : public Recorder {
 public:
  CdcRecorder(const Connection& connection, const Vendor& vendor, const std::string& subscriber)
      : connection_(connection), vendor_(vendor), prefix_(subscriber + "_") {}

  Names installation(std::span<const Follower> followers) override {
    const bool is_enabled = !connection_.query(kIsEnabled).empty();
    const auto instances = is_enabled ? connection_.query(kInstances) : std::vector<Names>{};
    Names statements;
    for (const Names& instance : instances) {
      const auto is_wanted = [&](const Follower& follower) {
        return instance_of(follower) == instance[0] &&
               captured(follower).size() == follower.relation.columns.size();
      };
      if (!instance[0].starts_with(prefix_) || std::ranges::any_of(followers, is_wanted)) continue;
      statements.push_back(call("disable", {instance[1], instance[2]}, instance[0]));
    }
    if (followers.empty()) {
      if (!instances.empty() && statements.size() == instances.size())
        statements.emplace_back("EXEC sys.sp_cdc_disable_db");
      return statements;
    }
    if (!allows_snapshots(connection_)) statements.emplace_back(kAllowSnapshots);
    if (!is_enabled) statements.emplace_back("EXEC sys.sp_cdc_enable_db");
    for (const Follower& follower : followers) {
      if (captured(follower).size() == follower.relation.columns.size()) continue;
      statements.push_back(call("enable", follower.relation.path, instance_of(follower)) +
                           ", @role_name = NULL");
    }
    return statements;
  }

  void require(const Follower& follower) override {
    if (!allows_snapshots(connection_))
      throw not_set_up("the database does not allow snapshot isolation");
    if (captured(follower).empty())
      throw not_set_up("this user sees no change table " + table_of(follower));
  }

  std::vector<Backlog> read(std::span<const Follower> followers) override {
    std::vector<Backlog> backlogs;
    for (const Follower& follower : followers) {
      const Names range =
          connection_.query(fmt::format(kRange, unicode_literal(instance_of(follower)))).at(0);
      Backlog& backlog = backlogs.emplace_back(Backlog{.position = std::max(range[0], range[1])});
      for (const SourceColumn& column : follower.relation.columns)
        backlog.layout = fingerprint(backlog.layout + column.name);
      if (follower.position.empty()) continue;
      backlog.lost = follower.position < range[0] || follower.position > backlog.position;
      if (!backlog.lost && follower.position < backlog.position) read_changes(follower, backlog);
    }
    return backlogs;
  }

  [[nodiscard]] const Spelling& spelling() const override { return vendor_; }

 private:
  [[nodiscard]] std::string instance_of(const Follower& follower) const {
    return prefix_ + fingerprint(follower.relation.sql).substr(0, 10);
  }

  [[nodiscard]] std::string table_of(const Follower& follower) const {
    return "cdc." + instance_of(follower) + "_CT";
  }

  static std::string call(std::string_view verb, const Names& path, const std::string& instance) {
    return fmt::format(
        "EXEC sys.sp_cdc_{}_table @source_schema = {}, @source_name = {}, @capture_instance = {}",
        verb, unicode_literal(path.front()), unicode_literal(path.back()),
        unicode_literal(instance));
  }

  /// A column that was added later is not captured.
  [[nodiscard]] std::vector<SourceColumn> captured(const Follower& follower) const {
    const auto names =
        connection_.query(fmt::format(kCapturedColumns, unicode_literal(table_of(follower))));
    std::vector<SourceColumn> columns = follower.relation.columns;
    std::erase_if(columns, [&](const SourceColumn& column) {
      return !std::ranges::contains(names, Names{column.name});
    });
    return columns;
  }

  void read_changes(const Follower& follower, Backlog& backlog) const {
    constexpr std::size_t kLeading = 3;
    Names names;
    Names values;
    const auto computed =
        connection_.query(fmt::format(kComputedColumns, unicode_literal(follower.relation.sql)));
    for (const SourceColumn& column : captured(follower)) {
      if (std::ranges::contains(computed, Names{column.name})) continue;
      names.push_back(column.name);
      values.push_back(vendor_.value(column, {}));
    }
    backlog.changes.name_columns(names);
    Cursor cursor(connection_);
    cursor.execute(fmt::format(kChanges, join(values), table_of(follower), follower.position,
                               backlog.position));
    Image before;
    Image after;
    while (const SpelledRow* row = cursor.next()) {
      // 1 is a delete and 2 an insert; 3 and 4 are the row before and after an update.
      const std::string_view operation = row->at(0).text;
      for (const Spelled& value : std::span(*row).subspan(kLeading)) {
        (operation == "1" || operation == "3" ? before : after).add(value);
      }
      if (operation == "3") continue;
      const auto time = parse_time(row->at(2).text);
      backlog.changes.add_change(
          {.id = static_cast<std::int64_t>(std::hash<std::string_view>{}(row->at(1).text)),
           .at = time ? time->instant(Zone{}) : kEnd},
          before, after);
      before.clear();
      after.clear();
    }
  }

  const Connection& connection_;
  const Vendor& vendor_;
  std::string prefix_;
};

}  // namespace

std::unique_ptr<Recorder> record_by_cdc(const Connection& connection, const Vendor& vendor,
                                        const std::string& subscriber) {
  return std::make_unique<CdcRecorder>(connection, vendor, subscriber);
}

}  // namespace tidemark::odbc
