#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <thread>

#include "base/progress.h"
#include "warehouse/trino/catalog.h"

namespace tidemark::trino {

/// Keeps runs apart. The lease is a view, since only one can create a view of a given name. Its
/// holder shows that it lives by rewriting a second view every few seconds. A run that waits takes
/// the lease over once that has stood still for 20 seconds, or at once if the holder was a process
/// on the same machine and is gone. No two clocks are compared.
class Lease {
 public:
  /// Waits for it. `token` names this run, which must be the source of `client`.
  Lease(Client& client, Catalog& catalog, const Address& address, std::string token,
        Progress& progress);

  /// Whether the last holder ended without giving it back.
  [[nodiscard]] bool was_taken_over() const { return !buried_.empty(); }
  [[nodiscard]] bool made_the_schema() const { return made_the_schema_; }
  /// Throws if this run has stood still for so long that another has taken the lease.
  void confirm();
  void release();

 private:
  struct Holder {
    std::string token;
    std::string title;
    std::string machine;
    std::int64_t process = 0;
  };

  [[nodiscard]] std::string view(std::string_view purpose, const std::string& token) const;
  bool try_to_create();
  std::optional<Holder> holder();
  bool is_gone(const Holder& holder);
  bool stop_statements_of(const Holder& holder);
  std::optional<std::string> take();
  void beat(const std::stop_token& stop, const Address& address);

  Client& client_;
  Catalog& catalog_;
  std::string token_;
  std::string lease_;
  bool made_the_schema_ = false;
  Names buried_;  // The tokens of the holders that were found dead.
  std::string last_sign_;
  std::chrono::steady_clock::time_point last_sign_at_;
  std::atomic<Instant> renewed_at_;
  std::atomic<bool> has_beaten_ = false;
  std::atomic<bool> has_lapsed_ = false;
  std::jthread heart_;
};

}  // namespace tidemark::trino
