// Trino's client protocol: a statement is posted, and its answer fetched page by page.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "rows/cells.h"
#include "warehouse/trino/address.h"

namespace tidemark::trino {

class Http;

/// For one thread at a time. A statement that is wrong throws InvalidSql; a server that cannot be
/// reached, an Error of Fault::Outage. One that is cut short, by Ctrl-C too, is cancelled.
class Client {
 public:
  /// Trino lists its statements as coming from `source`.
  Client(const Address& address, const Zone& zone, const std::string& source);
  ~Client();

  /// Returns the number of rows written.
  std::int64_t execute(const std::string& statement);
  /// The stream has one page at a time in memory, and must not outlive the client.
  Stream query(const std::string& select);
  Rows rows(const std::string& select);
  /// The columns that `select` would give.
  Columns describe(const std::string& select);

 private:
  std::unique_ptr<Http> http_;
};

}  // namespace tidemark::trino
