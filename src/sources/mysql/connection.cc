#include "sources/mysql/connection.h"

#include <arrow/result.h>
#include <arrow/util/uri.h>
#include <errmsg.h>
#include <fmt/format.h>
#include <mysqld_error.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "base/interrupt.h"
#include "rows/bytes.h"
#include "sql/sql.h"

namespace tidemark::mysql {
namespace {

constexpr const char* kSessionSettings = R"(
  SET time_zone = '+00:00', autocommit = 1, sql_select_limit = 18446744073709551615,
      net_write_timeout = 86400, wait_timeout = 86400,
      sql_mode = REPLACE(@@sql_mode, 'PAD_CHAR_TO_FULL_LENGTH', ''), {} = 0)";

enum class Tls : std::uint8_t { Disabled, Preferred, Required, VerifyCa, VerifyIdentity };

struct Address {
  arrow::util::Uri url;
  std::map<std::string, std::string> options;
  Tls tls = Tls::Preferred;

  explicit Address(const SourceSpec& spec) {
    // The parser's own message would show the password.
    const bool parses = url.Parse(spec.location).ok() && !url.path().contains('@') &&
                        !url.query_string().contains('@') && !spec.location.contains('#');
    if (!parses || !url.query_items().ok()) {
      throw spec.name.error(
          fmt::format("the URL of source {} is not valid", spec.name.text),
          "Write mysql://USER:PASSWORD@HOST:PORT/DATABASE. In a password, write @ as "
          "%40, / as %2F, # as %23, ? as %3F and % as %25.");
    }
    const Names known{"ssl-mode", "ssl-ca", "ssl-cert", "ssl-key", "socket"};
    const auto among = [&](std::string text, const Names& names, std::string_view what) {
      std::ranges::replace(text, '_', '-');
      if (same_name(text, "sslmode")) text = "ssl-mode";
      return Word{.text = text, .line = spec.name.line}.among(names, what);
    };
    for (const auto& [key, value] : url.query_items().ValueOrDie()) {
      options[known[among(key, known, "option of a MySQL URL")]] = value;
    }
    if (!spec.ca_file.empty()) options["ssl-ca"] = spec.ca_file;
    if (options.contains("ssl-ca")) tls = Tls::VerifyCa;
    if (options.contains("ssl-mode")) {
      tls = static_cast<Tls>(
          among(options["ssl-mode"],
                {"DISABLED", "PREFERRED", "REQUIRED", "VERIFY-CA", "VERIFY-IDENTITY"}, "ssl-mode"));
    }
  }

  [[nodiscard]] const char* option(const std::string& key) const {
    return options.contains(key) ? options.at(key).c_str() : nullptr;
  }
};

bool may_pass(unsigned number) {
  constexpr unsigned kIdleTooLong = 4031;
  constexpr std::array<unsigned, 10> kPassing{
      CR_CONNECTION_ERROR,  CR_CONN_HOST_ERROR, CR_SERVER_GONE_ERROR, CR_SERVER_LOST,
      ER_SERVER_SHUTDOWN,   ER_CON_COUNT_ERROR, ER_CONNECTION_KILLED, ER_TABLE_DEF_CHANGED,
      ER_LOCK_WAIT_TIMEOUT, kIdleTooLong};
  return std::ranges::contains(kPassing, number);
}

}  // namespace

Connection::Connection(const SourceSpec& spec, Purpose purpose)
    : name_(spec.name.text), handle_(mysql_init(nullptr), mysql_close) {
  log_in(spec);
  on_interrupt_.emplace(interruption(), [this] { mariadb_cancel(handle()); });
  query(fmt::format(kSessionSettings, is_mariadb() ? "max_statement_time" : "max_execution_time"));
  // Pruning must take no locks on the gaps into which the application's triggers write.
  query(purpose == Purpose::Writing
            ? "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"
            : "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
}

void Connection::log_in(const SourceSpec& spec) {
  const Address address(spec);
  const unsigned timeout = 10;
  const unsigned no = 0;
  const my_bool encrypts = address.tls >= Tls::Preferred ? 1 : 0;
  const my_bool verifies = address.tls >= Tls::VerifyCa ? 1 : 0;
  const unsigned protocol =
      address.option("socket") != nullptr ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
  mysql_options(handle(), MYSQL_OPT_CONNECT_TIMEOUT, &timeout);
  mysql_options(handle(), MYSQL_OPT_PROTOCOL, &protocol);
  mysql_options(handle(), MYSQL_OPT_LOCAL_INFILE, &no);
  mysql_options(handle(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_options(handle(), MYSQL_OPT_SSL_CA, verifies != 0 ? address.option("ssl-ca") : nullptr);
  mysql_options(handle(), MYSQL_OPT_SSL_CERT, address.option("ssl-cert"));
  mysql_options(handle(), MYSQL_OPT_SSL_KEY, address.option("ssl-key"));
  mysql_options(handle(), MYSQL_OPT_SSL_ENFORCE, &encrypts);
  mysql_options(handle(), MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);

  const arrow::util::Uri& url = address.url;
  const std::string database = url.path().substr(url.path().empty() ? 0 : 1);
  const std::string host = address.option("socket") != nullptr ? "localhost" : url.host();
  if (mysql_real_connect(handle(), host.c_str(), url.username().c_str(), url.password().c_str(),
                         database.empty() ? nullptr : database.c_str(), std::max(url.port(), 0),
                         address.option("socket"), 0) == nullptr) {
    throw_if_interrupted();
    throw Error(may_pass(mysql_errno(handle())) ? Fault::Outage : Fault::Source,
                fmt::format("cannot connect to source {}: {}", name_, mysql_error(handle())),
                "Check the host, port, database, user, password and TLS settings in its URL.");
  }
  if (address.tls >= Tls::Required && mysql_get_ssl_cipher(handle()) == nullptr) {
    throw Error(Fault::Source, fmt::format("source {} does not offer TLS", name_),
                "Turn it on in the server, or change ssl-mode in the URL.");
  }
}

void Connection::fail() const {
  throw_if_interrupted();
  const unsigned number = mysql_errno(handle());
  const std::string problem = fmt::format("source {}: {}", name_, mysql_error(handle()));
  const bool broke = may_pass(number) || number == CR_SSL_CONNECTION_ERROR;
  throw ServerError(
      broke
          ? Error(Fault::Outage, problem, "Run again: the load carries on where it stood.")
          : Error(Fault::Source, problem, "Mend that in the source or in the feed, and run again."),
      number);
}

Result Connection::start(const std::string& sql) const {
  if (mysql_real_query(handle(), sql.data(), sql.size()) != 0) fail();
  return {mysql_use_result(handle()), mysql_free_result};
}

MYSQL_ROW Connection::fetch(const Result& result) const {
  MYSQL_ROW row = result ? mysql_fetch_row(result.get()) : nullptr;
  if (row == nullptr && mysql_errno(handle()) != 0) fail();
  return row;
}

// NOLINTNEXTLINE(readability-make-member-function-const): a statement changes the session.
std::vector<Names> Connection::query(const std::string& sql) {
  const Result result = start(sql);
  std::vector<Names> rows;
  while (MYSQL_ROW row = fetch(result)) {
    Names& cells = rows.emplace_back();
    for (const char* cell : std::span(row, mysql_num_fields(result.get()))) {
      cells.emplace_back(cell == nullptr ? "" : cell);
    }
  }
  return rows;
}

unsigned Connection::refusal(const std::string& sql) {
  try {
    query(sql);
    return 0;
  } catch (const ServerError& error) {
    if (error.fault() != Fault::Source) throw;
    return error.number;
  }
}

std::string Connection::account() {
  const std::string user = query("SELECT CURRENT_USER()").at(0).at(0);
  return literal(user.substr(0, user.rfind('@'))) + "@" + literal(user.substr(user.rfind('@') + 1));
}

std::string quote(std::string_view identifier) { return delimited(identifier, '`'); }

std::string literal(std::string_view text) {
  const bool is_plain = !text.contains('\\') && !text.contains('\0');
  return is_plain ? sql::literal(text) : fmt::format("_utf8mb4 X'{}'", to_hex(text));
}

}  // namespace tidemark::mysql
