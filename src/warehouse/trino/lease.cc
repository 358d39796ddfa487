#include "warehouse/trino/lease.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <mutex>

#include "sql/sql.h"
#include "warehouse/systems.h"

namespace tidemark::trino {
namespace {

using namespace std::chrono_literals;

constexpr auto kBeat = 5s;
constexpr auto kSurelyHeld = 15s;
constexpr auto kTerm = 20s;

/// Equal for two processes only if their numbers mean the same. Empty if that cannot be told.
std::string this_machine() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code unknown;
  const std::string numbering = std::filesystem::read_symlink("/proc/self/ns/pid", unknown);
  return boot.empty() || unknown ? "" : fingerprint(boot + numbering);
}

std::string this_process() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("tidemark on {} (process {})", host.data(), getpid());
}

}  // namespace

Lease::Lease(Client& client, Catalog& catalog, const Address& address, std::string token,
             Progress& progress)
    : client_(client),
      catalog_(catalog),
      token_(std::move(token)),
      lease_(catalog.private_name("lease")) {
  wait_for_turn("the warehouse", progress, [&] { return take(); });
  heart_ = std::jthread([this, &address](const std::stop_token& stop) { beat(stop, address); });
}

std::string Lease::view(std::string_view purpose, const std::string& token) const {
  return catalog_.private_name(fmt::format("lease_{}_{}", purpose, token));
}

bool Lease::try_to_create() {
  const std::string create = fmt::format(
      "CREATE VIEW {} AS SELECT '{}' AS token, {} AS title, '{}' AS machine, {} AS process", lease_,
      token_, sql::literal(this_process()), this_machine(), getpid());
  for (int attempt = 1;; ++attempt) {
    try {
      renewed_at_ = clock_now();
      client_.execute(create);
      return true;
    } catch (const Error& error) {
      if (error.fault() != Fault::Warehouse) throw;
      if (std::string_view(error.what()).contains("already exists")) return false;
      if (attempt > 1) throw;
      client_.execute(fmt::format("CREATE SCHEMA IF NOT EXISTS {}", kOwnSchemas.front()));
      made_the_schema_ = true;
    }
  }
}

std::optional<Lease::Holder> Lease::holder() {
  try {
    const Row row = client_.rows("SELECT * FROM " + lease_).at(0);
    return Holder{.token = row.at(0).text,
                  .title = row.at(1).text,
                  .machine = row.at(2).text,
                  .process = row.at(3).integer()};
  } catch (const InvalidSql&) {
    return std::nullopt;
  }
}

bool Lease::is_gone(const Holder& holder) {
  if (!holder.machine.empty() && holder.machine == this_machine() &&
      kill(static_cast<pid_t>(holder.process), 0) != 0 && errno == ESRCH) {
    return true;
  }
  const auto asked_at = std::chrono::steady_clock::now();
  std::string sign = holder.token;
  try {
    sign += client_.rows("SELECT * FROM " + view("beat", holder.token)).at(0).at(0).text;
  } catch (const InvalidSql&) {  // NOLINT(bugprone-empty-catch)
    // It has not beaten yet.
  }
  if (std::exchange(last_sign_, sign) != sign) last_sign_at_ = std::chrono::steady_clock::now();
  return asked_at - last_sign_at_ > kTerm;
}

/// Trino goes on with a statement whose client has died. Returns whether there were any.
bool Lease::stop_statements_of(const Holder& holder) {
  const Rows running =
      client_.rows(fmt::format("SELECT query_id FROM system.runtime.queries "
                               "WHERE source = {} AND state NOT IN ('FINISHED', 'FAILED')",
                               sql::literal(holder.token)));
  for (const Row& row : running) {
    try {
      client_.execute(fmt::format("CALL system.runtime.kill_query({}, 'its run has ended')",
                                  sql::literal(row[0].text)));
    } catch (const Error& error) {
      // It has just ended, or must be left to end by itself.
      if (error.fault() != Fault::Warehouse) throw;
    }
  }
  return !running.empty();
}

std::optional<std::string> Lease::take() {
  if (try_to_create()) return std::nullopt;
  const auto other = holder();
  if (other && is_gone(*other) && !stop_statements_of(*other)) {
    try {
      // Of two runs that find it dead, only one can give it this name.
      client_.execute(
          fmt::format("ALTER VIEW {} RENAME TO {}", lease_, view("dead", other->token)));
      buried_.push_back(other->token);
    } catch (const InvalidSql&) {
      return other->title;
    }
    if (try_to_create()) return std::nullopt;
  }
  std::this_thread::sleep_for(1s);
  return other ? other->title : "another run";
}

void Lease::beat(const std::stop_token& stop, const Address& address) {
  Client own(address, Zone{}, token_);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  while (!std::condition_variable_any().wait_for(lock, stop, kBeat,
                                                 [&] { return stop.stop_requested(); })) {
    const Instant now = clock_now();
    try {
      has_beaten_ = true;
      own.execute(fmt::format("CREATE OR REPLACE VIEW {} AS SELECT {} AS beat",
                              view("beat", token_), micros(now)));
      if (clock_now() - renewed_at_.load() > kSurelyHeld) has_lapsed_ = true;
      renewed_at_ = now;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // If it goes on failing, confirm() finds out.
    }
  }
}

void Lease::confirm() {
  if (!has_lapsed_ && clock_now() - renewed_at_.load() <= kSurelyHeld) return;
  if (const auto now = holder(); now && now->token == token_) return;
  throw Error(Fault::Warehouse, "this run stood still for so long that another took the warehouse",
              "Run again.");
}

void Lease::release() {
  heart_ = {};
  for (const std::string& token : buried_) {
    client_.execute("DROP VIEW IF EXISTS " + view("beat", token));
    client_.execute("DROP VIEW IF EXISTS " + view("dead", token));
  }
  if (has_beaten_) client_.execute("DROP VIEW IF EXISTS " + view("beat", token_));
  confirm();
  client_.execute("DROP VIEW " + lease_);
}

}  // namespace tidemark::trino
