// No place in the log matches a snapshot: transactions become visible in another order than their
// commits are logged. So a position has both. The feed has exactly the transactions that its
// snapshot shows, and all others commit at or after its LSN.
#include "sources/postgres/log.h"

#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "sources/postgres/login.h"
#include "sources/postgres/pgoutput.h"
#include "sources/postgres/publication.h"
#include "sources/postgres/spelling.h"
#include "sql/sql.h"

namespace tidemark::postgres {
namespace {

constexpr const char* kMayReplicate = R"(
  SELECT bool_or(rolname = current_user AND (rolreplication OR rolsuper)
                 OR rolname = 'rds_replication' AND pg_has_role(oid, 'USAGE')), current_user
  FROM pg_roles)";

// The table's oid, the oid of its membership, and its replica identity. The changes of a partition
// are sent as its parent's if that is a member too.
constexpr const char* kMembership = R"(
  SELECT c.oid, r.oid, relreplident FROM pg_publication p
  JOIN pg_publication_rel r ON prpubid = p.oid JOIN pg_class c ON c.oid = prrelid
  WHERE pubname = $1 AND c.oid = $2::regclass AND NOT EXISTS (
    SELECT 1 FROM pg_partition_ancestors(c.oid) a JOIN pg_publication_rel o ON o.prrelid = a.relid
    WHERE o.prpubid = p.oid AND a.relid <> c.oid))";

// Where the slot stands, if it still works, and how much log it holds back.
constexpr const char* kSlot = R"(
  SELECT CASE WHEN wal_status <> 'lost' THEN confirmed_flush_lsn - '0/0' END,
         pg_current_wal_lsn() - restart_lsn
  FROM pg_replication_slots WHERE slot_name = $1 AND database = current_database())";

/// `xmin:xmax:running,…`
class Snapshot {
 public:
  explicit Snapshot(const std::string& text) {
    const Names parts = split(text, ':');
    next_ = std::stoll(parts.at(1));
    for (const std::string& xid : split(parts.at(2), ',')) {
      if (!xid.empty()) running_.push_back(std::stoll(xid));
    }
  }

  /// The log has only the low half of an id. The rest is that of the nearest.
  [[nodiscard]] bool shows(std::uint32_t xid) const {
    const auto distance = static_cast<std::int32_t>(xid - static_cast<std::uint32_t>(next_));
    return distance < 0 && !std::ranges::contains(running_, next_ + distance);
  }

 private:
  std::int64_t next_ = 0;
  std::vector<std::int64_t> running_;
};

struct Position {
  std::uint64_t lsn = 0;
  std::string snapshot;
  std::string membership;  ///< Changes if the table leaves the publication and comes back.

  static Position parse(const std::string& text) {
    const Names parts = split(text, ' ');
    if (parts.size() != 3) return {};
    return {.lsn = std::stoull(parts[0]), .snapshot = parts[1], .membership = parts[2]};
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("{} {} {}", lsn, snapshot, membership);
  }
};

std::string lsn_literal(std::uint64_t lsn) {
  return fmt::format("'{:X}/{:X}'", lsn >> 32, static_cast<std::uint32_t>(lsn));
}

class LogRecorder final : public Recorder {
 public:
  LogRecorder(Source& source, Connection& connection, const SourceSpec& spec, std::string name)
      : source_(source), connection_(connection), spec_(spec), name_(std::move(name)) {}

  Names installation(std::span<const Follower> followers) override {
    return publish(connection_, name_, followers);
  }

  void require(const Follower& follower) override {
    const std::string& table = follower.relation.sql;
    require_loggable(connection_, follower.relation);
    if (const Names role = connection_.query(kMayReplicate).at(0); role[0] != "t") {
      throw Error(Fault::Source, fmt::format("the role {} may not read the log", role[1]),
                  fmt::format("Have an administrator run: ALTER ROLE {} REPLICATION;",
                              sql::quote(role[1])));
    }
    if (membership(follower)[2] != "f")
      throw not_set_up(table + " does not have REPLICA IDENTITY FULL");
    if (follower.position.empty() && connection_.query(kSlot, {name_}).empty()) {
      throw not_set_up("the source has no replication slot " + name_);
    }
  }

  bool open_view(const ViewTerms& terms, const std::function<void()>& open) override {
    // A client that is killed should not keep the slot until all of the log is decoded.
    connection_.query("SET client_connection_check_interval = '200ms'");
    if (terms.may_repair && !slot_lsn()) {
      if (!connection_.query(kSlot, {name_}).empty()) connection_.query(drop_slot(name_));
      connection_.query(create_slot(name_));
    }
    open();
    return true;
  }

  std::vector<Backlog> read(std::span<const Follower> followers) override {
    const std::optional<std::uint64_t> start = slot_lsn();
    Position reached{.snapshot = connection_.query("SELECT pg_current_snapshot()").at(0).at(0)};
    const std::uint64_t end = reached.lsn = flushed_end();
    const Snapshot view(reached.snapshot);

    std::vector<Backlog> backlogs(followers.size());
    std::vector<PgOutputDecoder::Listener> listeners{{.wants = [&](const auto& transaction) {
      if (!view.shows(transaction.xid)) reached.lsn = std::min(reached.lsn, transaction.commit_lsn);
      return false;
    }}};
    Names memberships;
    for (const auto& [follower, backlog] : std::views::zip(followers, backlogs)) {
      const Names member = membership(follower);
      memberships.push_back(member[1]);
      const Position old = Position::parse(follower.position);
      const bool follows = start && *start <= old.lsn && old.membership == member[1];
      backlog.lost = !follows && !follower.position.empty();
      backlog.layout = follower.relation.layout;
      if (!follows) continue;
      listeners.push_back(
          {.table = static_cast<std::uint32_t>(std::stoul(member[0])),
           .recording = &backlog.changes,
           .wants = [&view, from = old.lsn, had = Snapshot(old.snapshot)](const auto& transaction) {
             return transaction.commit_lsn >= from && view.shows(transaction.xid) &&
                    !had.shows(transaction.xid);
           }});
    }
    if (start) decode_until(end, PgOutputDecoder(std::move(listeners)));
    for (const auto& [backlog, member] : std::views::zip(backlogs, memberships)) {
      reached.membership = member;
      backlog.position = reached.text();
    }
    return backlogs;
  }

  [[nodiscard]] const Spelling& spelling() const override { return postgres::spelling(); }

  void acknowledge(const Names& positions) override {
    const std::uint64_t slowest =
        std::ranges::min(positions | std::views::transform([](const auto& text) {
                           return Position::parse(text).lsn;
                         }));
    if (slot_lsn().value_or(slowest) >= slowest) return;
    connection_.query(
        fmt::format("SELECT pg_replication_slot_advance($1, {})", lsn_literal(slowest)), {name_});
  }

  Retained retained(const std::string& /*position*/) override {
    const auto slot = connection_.query(kSlot, {name_});
    return {.bytes = slot.empty() ? std::nullopt : parse_number(slot[0][1])};
  }

 private:
  Names membership(const Follower& follower) {
    const auto found = connection_.query(kMembership, {name_, follower.relation.sql});
    if (!found.empty()) return found[0];
    throw not_set_up(fmt::format("{} is not in the publication {}", follower.relation.sql, name_));
  }

  std::optional<std::uint64_t> slot_lsn() {
    const auto slot = connection_.query(kSlot, {name_});
    return slot.empty() ? std::nullopt : parse_number<std::uint64_t>(slot[0][0]);
  }

  /// An LSN after the commit of all that the view shows. Only flushed log can be decoded, and an
  /// asynchronous commit is visible before that, so a commit of our own may have to flush it.
  std::uint64_t flushed_end() {
    const Names ends =
        connection_
            .query("SELECT pg_current_wal_insert_lsn() - '0/0', pg_current_wal_flush_lsn() - '0/0'")
            .at(0);
    if (std::stoull(ends[0]) <= std::stoull(ends[1])) return std::stoull(ends[1]);
    Connection writer(login_to(spec_, true));
    writer.query("SET synchronous_commit = local");
    return std::stoull(
        writer.query("SELECT pg_logical_emit_message(true, 'tidemark', '') - '0/0'").at(0).at(0));
  }

  void decode_until(std::uint64_t end, PgOutputDecoder decoder) {
    const Stream messages = read_ahead(source_.read(
        fmt::format("SELECT data FROM pg_logical_slot_peek_binary_changes({0}, {1}, NULL, "
                    "'proto_version', '1', 'publication_names', {0})",
                    sql::literal(name_), lsn_literal(end)),
        {{.type = {.kind = Kind::Blob}}}));
    while (const Batch batch = messages->next()) {
      const auto data = std::static_pointer_cast<arrow::BinaryArray>(batch->column(0));
      for (std::int64_t row = 0; row < data->length(); ++row) decoder.decode(data->GetView(row));
    }
  }

  Source& source_;
  Connection& connection_;
  const SourceSpec& spec_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Recorder> record_by_log(Source& source, Connection& connection,
                                        const SourceSpec& spec, const std::string& subscriber) {
  return std::make_unique<LogRecorder>(source, connection, spec, subscriber);
}

}  // namespace tidemark::postgres
