#include "sources/mysql/log.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <thread>

#include "sources/mysql/binlog/decoder.h"
#include "sources/mysql/binlog/dump.h"
#include "sources/mysql/catalogue.h"
#include "sources/mysql/sql.h"

namespace tidemark::mysql {
namespace {

constexpr std::uint64_t kFirstEvent = 4;

struct Position {
  std::string file;
  std::uint64_t offset = 0;
  std::string birth;  ///< Tells the file from a later one of its name.
  Shape shape;

  static Position parse(const std::string& text) {
    const Names lines = split(text, '\n');
    if (lines.size() < 4) return {};
    return {.file = lines[0],
            .offset = std::stoull(lines[1]),
            .birth = lines[2],
            .shape = shape_from(join(Names(lines.begin() + 3, lines.end()), "\n"))};
  }

  [[nodiscard]] std::string text() const {
    return join({file, std::to_string(offset), birth, to_text(shape)}, "\n");
  }
};

/// A place among the files that the server has now.
struct Place {
  std::size_t file = 0;
  std::uint64_t offset = 0;

  auto operator<=>(const Place&) const = default;
};

/// Listeners, by the place at which they begin.
using Audience = std::multimap<Place, BinlogDecoder::Listener>;

class LogRecorder final : public Recorder {
 public:
  LogRecorder(Connection& connection, const SourceSpec& spec)
      : connection_(connection), spec_(spec) {}

  Names installation(std::span<const Follower> followers) override {
    for (const Follower& follower : followers) require_logged(follower.relation);
    return {};
  }

  void require(const Follower& follower) override {
    require_logged(follower.relation);
    if (connection_.refusal("SHOW BINARY LOGS") != 0) throw lacks("REPLICATION CLIENT");
    const auto allows_lock = [](const Names& grant) {
      return grant[0].contains(" ON *.* ") &&
             (grant[0].contains("RELOAD") || grant[0].contains("ALL PRIVILEGES") ||
              grant[0].contains("FLUSH_TABLES"));
    };
    try {
      list_files();
      birth_of(files_.back()[0]);
    } catch (const ServerError& error) {
      if (error.fault() != Fault::Source) throw;
      throw lacks("REPLICATION SLAVE");
    }
    if (!connection_.is_mariadb() &&
        std::ranges::none_of(connection_.query("SHOW GRANTS"), allows_lock)) {
      throw lacks("RELOAD");
    }
  }

  /// MariaDB says where a snapshot stands in the log. MySQL must hold all commits for a moment.
  bool open_view(const ViewTerms& terms, const std::function<void()>& open) override {
    if (connection_.is_mariadb()) {
      open();
      const auto status = variables("SHOW STATUS LIKE 'Binlog_snapshot_%'");
      end_ = {.file = status.at("binlog_snapshot_file"),
              .offset = std::stoull(status.at("binlog_snapshot_position"))};
      return true;
    }
    std::optional<Connection> lock;
    if (terms.exact) {
      lock.emplace(spec_, Purpose::Writing);
      lock->query("SET SESSION lock_wait_timeout = 2");
      lock->query("FLUSH LOCAL TABLES WITH READ LOCK");
    }
    open();
    const Names status = connection_.query(status_query()).at(0);
    end_ = {.file = status[0], .offset = std::stoull(status[1])};
    return terms.exact;
  }

  std::vector<Backlog> read(std::span<const Follower> followers) override {
    list_files();
    end_.birth = birth_of(end_.file);
    const std::optional<Place> end = place_of(end_);
    if (!end) throw Error(Fault::Outage, "the binlog was purged while it was read", "Run again.");
    std::vector<Backlog> backlogs(followers.size());
    Audience audience;
    for (const auto& [follower, backlog] : std::views::zip(followers, backlogs)) {
      end_.shape = shape_of(connection_, follower.relation);
      backlog.position = end_.text();
      backlog.layout = fingerprint(to_text(end_.shape));
      const Position old = Position::parse(follower.position);
      const auto start = place_of(old);
      // The server can be asked only for offsets of 32 bits.
      if (!start || *start > *end || old.offset >> 32 != 0 || old.birth != birth_of(old.file)) {
        backlog.lost = !follower.position.empty();
      } else if (*start < *end) {
        audience.emplace(*start, BinlogDecoder::Listener{.schema = follower.relation.path.front(),
                                                         .table = follower.relation.path.back(),
                                                         .shape = old.shape,
                                                         .final_shape = end_.shape,
                                                         .recording = &backlog.changes});
      }
    }
    if (!audience.empty()) decode(std::move(audience), *end);
    return backlogs;
  }

  [[nodiscard]] const Spelling& spelling() const override { return mysql::spelling(); }

  /// The server purges by its own rules. This is what it must not purge yet.
  Retained retained(const std::string& position) override {
    list_files();
    const auto place = place_of(Position::parse(position));
    if (!place) return {};
    auto bytes = -static_cast<std::int64_t>(place->offset);
    for (std::size_t file = place->file; file < files_.size(); ++file)
      bytes += std::stoll(files_[file][1]);
    return {.bytes = bytes};
  }

 private:
  std::map<std::string, std::string> variables(const std::string& show) {
    std::map<std::string, std::string> values;
    for (const Names& row : connection_.query(show)) values[fold_case(row[0])] = row[1];
    return values;
  }

  [[nodiscard]] const char* status_query() const {
    const bool is_renamed =
        !connection_.is_mariadb() && mysql_get_server_version(connection_.handle()) >= 80'200;
    return is_renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
  }

  Error lacks(std::string_view privilege) {
    const std::string user = connection_.account();
    return {Fault::Source, fmt::format("the user {} lacks the privilege {}", user, privilege),
            fmt::format("Have an administrator run: GRANT {} ON *.* TO {};", privilege, user)};
  }

  void require_logged(const Relation& relation) {
    require_plain_table(connection_, relation);
    std::map<std::string, std::string> needed{{"log_bin", "ON"},
                                              {"binlog_format", "ROW"},
                                              {"binlog_row_image", "FULL"},
                                              {"binlog_row_value_options", ""},
                                              {"binlog_transaction_compression", "OFF"},
                                              {"log_bin_compress", "OFF"}};
    auto settings = variables(
        "SHOW GLOBAL VARIABLES WHERE Variable_name LIKE 'binlog%' OR Variable_name LIKE 'log%' OR "
        "Variable_name = 'read_only'");
    if (settings["read_only"] == "ON")
      needed.insert({{"log_slave_updates", "ON"}, {"log_replica_updates", "ON"}});
    Names wrong;
    for (const auto& [name, value] : needed) {
      if (settings.contains(name) && settings[name] != value) {
        wrong.push_back(fmt::format("{} is '{}', and must be '{}'", name, settings[name], value));
      }
    }
    if (!wrong.empty()) {
      throw Error(Fault::Source, "the server's " + join(wrong, "; "),
                  "Have an administrator set that, or use `capture: trigger`.");
    }
    if (connection_.refusal(status_query()) != 0) return;
    const Names status = connection_.query(status_query()).at(0);
    const std::string& schema = relation.path.front();
    if ((!status[2].empty() && !contains(split(status[2], ','), schema)) ||
        contains(split(status[3], ','), schema)) {
      throw Error(Fault::Source, fmt::format("the server does not log the database {}", schema),
                  "Have an administrator change binlog_do_db or binlog_ignore_db.");
    }
  }

  void list_files() { files_ = connection_.query("SHOW BINARY LOGS"); }

  [[nodiscard]] std::optional<Place> place_of(const Position& position) const {
    const auto found =
        std::ranges::find(files_, position.file, [](const Names& file) { return file[0]; });
    if (found == files_.end()) return std::nullopt;
    return Place{.file = static_cast<std::size_t>(found - files_.begin()),
                 .offset = position.offset};
  }

  /// The time and the server of the event that starts the file. Asked for from the end of the file,
  /// little else comes with it.
  const std::string& birth_of(const std::string& file) {
    if (births_.contains(file)) return births_[file];
    const auto listed = std::ranges::find(files_, file, [](const Names& row) { return row[0]; });
    const auto size =
        listed == files_.end() ? std::nullopt : parse_number<std::uint32_t>((*listed)[1]);
    for (Dump dump(spec_, file, size.value_or(kFirstEvent));;) {
      LittleEndian event(dump.next());
      const EventHeader header(event);
      if (header.type == EventHeader::kStartOfFile)
        return births_[file] = fmt::format("{}@{}", header.time, header.server);
    }
  }

  void decode(Audience audience, Place end) {
    constexpr int kMostAttempts = 100;
    BinlogDecoder decoder;
    Place at = audience.begin()->first;
    // MySQL shows a place a moment before it sends what leads there.
    for (int attempt = 0; at < end; ++attempt) {
      if (attempt == kMostAttempts)
        throw Error(Fault::Outage, "the binlog ends too early", "Run again.");
      std::this_thread::sleep_for(std::chrono::milliseconds{attempt});
      Dump dump(spec_, files_[at.file][0], at.offset);
      for (bool in_first_file = true; at < end;) {
        while (!audience.empty() && audience.begin()->first <= at) {
          decoder.add(std::move(audience.extract(audience.begin()).mapped()));
        }
        const std::string_view event = dump.next();
        if (event.empty()) break;
        decoder.decode(event);
        advance(at, event, in_first_file);
      }
    }
  }

  static void advance(Place& at, std::string_view event, bool& in_first_file) {
    LittleEndian in(event);
    const EventHeader header(in);
    if (header.type == EventHeader::kStartOfFile) {
      if (!std::exchange(in_first_file, false)) at = {.file = at.file + 1};
      at.offset = std::max<std::uint64_t>(at.offset, header.end);
    } else if (header.end != 0) {
      at.offset += header.end - static_cast<std::uint32_t>(at.offset);
    }
  }

  Connection& connection_;
  const SourceSpec& spec_;
  Position end_;
  std::vector<Names> files_;  // Names and sizes.
  std::map<std::string, std::string> births_;
};

}  // namespace

std::unique_ptr<Recorder> record_by_log(Connection& connection, const SourceSpec& spec) {
  return std::make_unique<LogRecorder>(connection, spec);
}

}  // namespace tidemark::mysql
