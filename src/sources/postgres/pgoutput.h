#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "sources/recording.h"

namespace tidemark::postgres {

/// Turns pgoutput's messages (protocol 1, text values) into recordings. It knows nothing of
/// connections. Malformed bytes throw an Error.
class PgOutputDecoder {
 public:
  struct Transaction {
    std::uint64_t commit_lsn = 0;
    std::uint32_t xid = 0;
  };

  struct Listener {
    std::uint32_t table = 0;  ///< Its oid.
    Recording* recording = nullptr;
    /// Asked once for each transaction, whichever tables that changes.
    std::function<bool(const Transaction&)> wants;
    bool listening = false;
  };

  explicit PgOutputDecoder(std::vector<Listener> listeners) : listeners_(std::move(listeners)) {}

  void decode(std::string_view message);

 private:
  void begin(std::string_view body);
  void describe_table(std::string_view body);
  void change_row(char kind, std::string_view body);
  void truncate(std::string_view body);

  std::vector<Listener> listeners_;
  Commit commit_;
  SpelledRow old_values_;
  SpelledRow new_values_;
  Image before_;
  Image after_;
};

}  // namespace tidemark::postgres
