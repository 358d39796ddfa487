// Alerts wait in `.tidemark/outbox` until they are delivered, a file for each address. The
// warehouse could not keep them: it may be what the alert is about.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "serve/alerts.h"

namespace tidemark::serve {

struct Posting {
  Alert alert;
  Instant at;
  std::string address_print;  ///< A hash, since an address may hold a secret.
};

class Outbox {
 public:
  explicit Outbox(const Project& project);

  /// Oldest first.
  [[nodiscard]] std::vector<Posting> waiting() const;
  /// It is durable when this returns.
  void add(const Posting& posting) const;
  /// Never throws: at worst, the alert is sent again.
  void remove(const Posting& posting) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace tidemark::serve
