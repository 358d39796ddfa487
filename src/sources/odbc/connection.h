#pragma once

#include <sql.h>
#include <sqlext.h>
// Arrow has a type of that name.
#undef BOOL

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sources/source.h"

namespace tidemark::odbc {

/// Text as the wide functions take it.
using WideText = std::vector<SQLWCHAR>;
WideText widen(std::string_view text);
std::string narrow(const SQLWCHAR* text, std::size_t length);

class Handle {
 public:
  Handle(SQLSMALLINT kind, SQLHANDLE parent);

  [[nodiscard]] SQLSMALLINT kind() const { return kind_; }
  [[nodiscard]] SQLHANDLE get() const { return handle_.get(); }

 private:
  SQLSMALLINT kind_;
  std::shared_ptr<void> handle_;
};

/// Every call throws an Error of Fault::Source or Fault::Outage, or after Ctrl-C a
/// Fault::Interrupted.
class Connection {
 public:
  explicit Connection(const SourceSpec& spec);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  [[nodiscard]] const Handle& handle() const { return connection_; }
  /// Throws the diagnosis that `handle` holds, unless `status` is a success.
  void check(SQLRETURN status, const Handle& handle) const;

  // What SQLGetInfo says.
  [[nodiscard]] std::string text_about(SQLUSMALLINT topic) const;
  [[nodiscard]] SQLUINTEGER flags_about(SQLUSMALLINT topic) const;

  /// Statements from here on share one transaction, at this isolation level unless that is 0.
  void begin(SQLUINTEGER isolation) const;
  /// Rows as text, with NULL as empty text.
  std::vector<Names> query(const std::string& sql) const;  // NOLINT(modernize-use-nodiscard)

 private:
  struct Diagnosis {
    std::string state;
    std::string message;
  };
  [[nodiscard]] Diagnosis diagnose(const Handle& handle) const;

  std::string name_;
  Names secrets_;
  Handle environment_;
  Handle connection_;
};

}  // namespace tidemark::odbc
