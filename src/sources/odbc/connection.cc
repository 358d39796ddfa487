#include "sources/odbc/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <clocale>

#include "base/interrupt.h"
#include "base/transcoder.h"
#include "sources/odbc/cursor.h"

namespace tidemark::odbc {
namespace {

constexpr const char* kWideEncoding =
    std::endian::native == std::endian::little ? "UTF-16LE" : "UTF-16BE";

Handle make_environment() {
  // The driver manager turns wide text into the locale's for a driver that has no wide functions.
  [[maybe_unused]] static const char* const locale = std::setlocale(LC_CTYPE, "C.UTF-8");
  Handle environment(SQL_HANDLE_ENV, nullptr);
  SQLSetEnvAttr(environment.get(), SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0);
  return environment;
}

/// Some drivers repeat the connection string in their messages.
Names passwords_in(std::string_view settings) {
  Names passwords;
  for (const std::string& setting : split(settings, ';')) {
    const std::size_t equals = std::min(setting.find('='), setting.size());
    const std::string_view key = trim(std::string_view(setting).substr(0, equals));
    if (equals + 1 < setting.size() && (same_name(key, "PWD") || same_name(key, "Password"))) {
      passwords.push_back(setting.substr(equals + 1));
    }
  }
  return passwords;
}

bool may_pass(std::string_view state) {
  return state.starts_with("08") || state.starts_with("57P") || state.starts_with("HYT");
}

}  // namespace

WideText widen(std::string_view text) {
  std::string bytes;
  Transcoder("UTF-8", kWideEncoding).convert(text, bytes);
  WideText wide((bytes.size() / sizeof(SQLWCHAR)) + 1);
  bytes.copy(reinterpret_cast<char*>(wide.data()), bytes.size());
  return wide;
}

std::string narrow(const SQLWCHAR* text, std::size_t length) {
  const std::span units(text, length);
  if (std::ranges::all_of(units, [](SQLWCHAR unit) { return unit < 0x80; }))
    return {units.begin(), units.end()};
  thread_local Transcoder to_utf8(kWideEncoding, "UTF-8");
  std::string_view bytes(reinterpret_cast<const char*>(text), units.size_bytes());
  std::string converted;
  to_utf8.convert(bytes, converted);
  if (bytes.empty()) return converted;
  throw Error(Fault::Data,
              fmt::format("the text {:?}… is not valid Unicode", converted.substr(0, 60)),
              "Mend the value, or read its column as bytes through a query.");
}

Handle::Handle(SQLSMALLINT kind, SQLHANDLE parent) : kind_(kind) {
  SQLHANDLE allocated = nullptr;
  if (!SQL_SUCCEEDED(SQLAllocHandle(kind, parent, &allocated))) {
    throw Error(Fault::Outage, "the ODBC driver takes no more statements", "Run again.");
  }
  handle_.reset(allocated, [kind](SQLHANDLE handle) { SQLFreeHandle(kind, handle); });
}

Connection::Connection(const SourceSpec& spec)
    : name_(spec.name.text),
      environment_(make_environment()),
      connection_(SQL_HANDLE_DBC, environment_.get()) {
  constexpr SQLULEN kLoginSeconds = 10;
  const std::string settings = spec.location.substr(spec.location.find(':') + 1);
  secrets_ = passwords_in(settings);
  SQLSetConnectAttr(connection_.get(), SQL_ATTR_LOGIN_TIMEOUT, as_attribute(kLoginSeconds), 0);
  if (SQL_SUCCEEDED(SQLDriverConnectW(connection_.get(), nullptr, widen(settings).data(), SQL_NTS,
                                      nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT))) {
    return;
  }
  const auto [state, message] = diagnose(connection_);
  throw Error(may_pass(state) ? Fault::Outage : Fault::Source,
              fmt::format("cannot connect to source {}: {}", name_, message),
              "Check its connection string. Name the driver by its path, or set ODBCSYSINI to the "
              "folder of odbc.ini and odbcinst.ini.");
}

Connection::~Connection() {
  SQLEndTran(SQL_HANDLE_DBC, connection_.get(), SQL_ROLLBACK);
  SQLDisconnect(connection_.get());
}

Connection::Diagnosis Connection::diagnose(const Handle& handle) const {
  std::array<SQLCHAR, 6> state{};
  std::array<SQLCHAR, 2048> text{};
  SQLINTEGER number = 0;
  SQLSMALLINT length = 0;
  SQLGetDiagRec(handle.kind(), handle.get(), 1, state.data(), &number, text.data(), text.size(),
                &length);
  std::string message(trim(reinterpret_cast<const char*>(text.data())));
  for (const std::string& secret : secrets_) {
    for (std::size_t at = 0; (at = message.find("=" + secret, at)) != std::string::npos; at += 4) {
      message.replace(at + 1, secret.size(), "***");
    }
  }
  return {.state = reinterpret_cast<const char*>(state.data()), .message = message};
}

void Connection::check(SQLRETURN status, const Handle& handle) const {
  if (SQL_SUCCEEDED(status) || status == SQL_NO_DATA) return;
  throw_if_interrupted();
  const auto [state, message] = diagnose(handle);
  const std::string problem = fmt::format("source {}: {}", name_, message);
  throw may_pass(state)
      ? Error(Fault::Outage, problem, "Run again: the load carries on where it stood.")
      : Error(Fault::Source, problem, "Mend that in the source or in the feed, and run again.");
}

std::string Connection::text_about(SQLUSMALLINT topic) const {
  std::array<SQLWCHAR, 256> text{};
  SQLSMALLINT size = 0;
  SQLGetInfoW(connection_.get(), topic, text.data(), sizeof text, &size);
  return narrow(text.data(), std::ranges::find(text, 0) - text.begin());
}

SQLUINTEGER Connection::flags_about(SQLUSMALLINT topic) const {
  SQLUINTEGER flags = 0;
  SQLGetInfoW(connection_.get(), topic, &flags, sizeof flags, nullptr);
  return flags;
}

void Connection::begin(SQLUINTEGER isolation) const {
  if (isolation != 0) {
    check(SQLSetConnectAttrW(connection_.get(), SQL_ATTR_TXN_ISOLATION, as_attribute(isolation), 0),
          connection_);
  }
  // A driver without transactions refuses, and its reads are as consistent as they can be.
  SQLSetConnectAttrW(connection_.get(), SQL_ATTR_AUTOCOMMIT, as_attribute(SQL_AUTOCOMMIT_OFF), 0);
}

std::vector<Names> Connection::query(const std::string& sql) const {
  Cursor cursor(*this);
  cursor.execute(sql);
  return cursor.rest();
}

}  // namespace tidemark::odbc
