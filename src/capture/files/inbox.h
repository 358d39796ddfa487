// Pushed rows wait on disk, as they were sent, between the server's answer and their run.
//
//   .tidemark/inbox/FEED/TIME_KEY_CONTENT.FORMAT   one push; the names sort in the order of arrival
//   .tidemark/receipts/FEED/KEY                    a link whose text is that name
//
// KEY and CONTENT are hashes of the Idempotency-Key, if any, and of the body. A receipt is made
// after its push is durable, and before that is removed, so a known key always means stored rows.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "files/places/place.h"

namespace tidemark {

inline constexpr Duration kReceiptsLast = std::chrono::days{7};

struct Push {
  Instant received;
  std::string key;
  std::string content;
  std::string extension;

  [[nodiscard]] std::string name() const;
  static std::optional<Push> named(const std::string& name);
};

/// One process may add while another loads and removes.
class Inbox {
 public:
  Inbox(const Project& project, const std::string& feed);

  /// In order, and with none missing before the last.
  [[nodiscard]] std::vector<Push> waiting() const;
  [[nodiscard]] bool is_empty() const { return waiting().empty(); }
  [[nodiscard]] LocalFile file(const Push& push) const { return {.path = folder_ / push.name()}; }
  /// The push that had this key.
  [[nodiscard]] std::optional<Push> receipt(const std::string& key) const;

  // These are durable when they return.
  void add(const Push& push, const LocalFile& body) const;
  void remove(std::span<const Push> loaded) const;

  /// For the one who adds, while it does not: mends what a crash left, and drops old receipts.
  void tidy() const;

 private:
  void issue_receipt(const Push& push) const;

  std::filesystem::path folder_;
  std::filesystem::path receipts_;
};

}  // namespace tidemark
