#pragma once

#include <mysql.h>

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "sources/source.h"

namespace tidemark::mysql {

using Result = std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)>;

struct ServerError : Error {
  ServerError(const Error& error, unsigned code) : Error(error), number(code) {}

  unsigned number;
};

/// A session in UTC and UTF-8. Every call throws a ServerError of Fault::Source or Fault::Outage,
/// or after Ctrl-C a Fault::Interrupted.
class Connection {
 public:
  Connection(const SourceSpec& spec, Purpose purpose);

  [[nodiscard]] MYSQL* handle() const { return handle_.get(); }
  [[nodiscard]] bool is_mariadb() const { return mariadb_connection(handle()) != 0; }

  /// Its rows come as they are fetched. Null if the statement has none.
  [[nodiscard]] Result start(const std::string& sql) const;
  /// Null at the end.
  [[nodiscard]] MYSQL_ROW fetch(const Result& result) const;
  /// Rows as text, with NULL as empty text.
  std::vector<Names> query(const std::string& sql);
  /// The number of the error with which the server refuses the statement, or 0.
  unsigned refusal(const std::string& sql);
  /// The user, as GRANT names it.
  std::string account();

  [[noreturn]] void fail() const;

 private:
  void log_in(const SourceSpec& spec);

  std::string name_;
  std::unique_ptr<MYSQL, void (*)(MYSQL*)> handle_;
  std::optional<std::stop_callback<std::function<void()>>> on_interrupt_;
};

std::string quote(std::string_view identifier);
/// Means the same under every sql_mode.
std::string literal(std::string_view text);

}  // namespace tidemark::mysql
