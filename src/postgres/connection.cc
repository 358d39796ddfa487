#include "postgres/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/interrupt.h"

namespace tidemark::postgres {
namespace {

constexpr const char* kSessionSettings = R"(
  SET row_security = off;
  SET standard_conforming_strings = on; SET DateStyle = 'ISO, YMD'; SET IntervalStyle = postgres;
  SET extra_float_digits = 3; SET bytea_output = hex; SET jit = off;
  SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0)";

/// libpq quotes the parts of a URL that it cannot use, and those may be the password.
void require_clean_url(const Login& login) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(login.url.c_str(), nullptr), PQconninfoFree);
  bool is_clean = options != nullptr;
  for (const auto* option = options.get(); is_clean && option->keyword != nullptr; ++option) {
    const std::string_view key = option->keyword;
    const std::string_view value = option->val == nullptr ? "" : option->val;
    if (key == "port") is_clean = value.find_first_not_of("0123456789,") == std::string_view::npos;
    if (key == "host" || key == "dbname") is_clean = !value.contains('@');
  }
  if (is_clean) return;
  throw Error(Fault::Usage, fmt::format("the URL of {} is not valid", login.title),
              "Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE. In a password, "
              "write @ as %40, / as %2F and % as %25.");
}

PGconn* open(const Login& login) {
  require_clean_url(login);
  // The URL overrides what stands before it, and is overridden by what follows.
  const std::array<const char*, 8> keys{
      "connect_timeout", "keepalives_idle", "keepalives_interval", "keepalives_count",
      "dbname",          "client_encoding", "application_name",    nullptr};
  const std::string application(login.writes ? "tidemark" : kApplicationName);
  const std::array<const char*, 8> values{
      "10", "30", "10", "3", login.url.c_str(), "UTF8", application.c_str(), nullptr};
  return PQconnectdbParams(keys.data(), values.data(), 1);
}

/// The connection broke, the server is shutting down, or another session holds what is needed.
bool may_pass(std::string_view state) {
  return state.empty() || state.starts_with("08") || state.starts_with("57P") || state == "55006";
}

}  // namespace

Connection::Connection(Login login)
    : login_(std::move(login)),
      connection_(open(login_)),
      canceller_(PQgetCancel(connection_.get())),
      on_interrupt_(interruption(), [this] { cancel(); }) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    const std::array<const char*, 3> keys{"dbname", "connect_timeout", nullptr};
    const std::array<const char*, 3> values{login_.url.c_str(), "2", nullptr};
    const bool refuses_login = PQpingParams(keys.data(), values.data(), 1) == PQPING_OK;
    throw Error(refuses_login ? login_.fault : Fault::Outage,
                fmt::format("cannot connect to {}: {}", login_.title,
                            trim(PQerrorMessage(connection_.get()))),
                "Check the host, port, database, user and password in its URL.");
  }
  PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  checked(PQexec(connection_.get(), kSessionSettings));
  query(
      "SELECT set_config('TimeZone', $1, false), "
      "set_config('default_transaction_read_only', $2, false)",
      {login_.zone.name(), login_.writes ? "off" : "on"});
}

Connection::Result Connection::checked(PGresult* result) {
  Result owned(result);
  const ExecStatusType status = PQresultStatus(result);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_OUT ||
      status == PGRES_COPY_IN) {
    return owned;
  }
  const char* code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const std::string_view state = code == nullptr ? "" : code;
  const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  std::string message = primary != nullptr ? primary : PQerrorMessage(connection_.get());
  // Other details may quote rows.
  if (const char* detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
      detail != nullptr && (state == "2BP01" || state == "0A000")) {
    message += fmt::format(" ({})", detail);
  }
  recover();
  throw_if_interrupted();
  const std::string problem = fmt::format("{}: {}", login_.title, trim(message));
  throw ServerError(may_pass(state) ? Error(Fault::Outage, problem,
                                            "Run again: the load carries on where it stood.")
                                    : Error(login_.fault, problem, login_.remedy(state)),
                    state);
}

void Connection::cancel() noexcept {
  std::array<char, 256> ignored{};
  PQcancel(canceller_.get(), ignored.data(), ignored.size());
}

void Connection::recover() noexcept {
  if (PQstatus(connection_.get()) != CONNECTION_OK) return;
  while (Result(PQgetResult(connection_.get()))) {
  }
  if (PQtransactionStatus(connection_.get()) == PQTRANS_INERROR) {
    PQclear(PQexec(connection_.get(), "ROLLBACK TO SAVEPOINT usable"));
  }
}

void Connection::protect_transaction() { query("SAVEPOINT usable"); }

void Connection::commit() {
  const Result result = checked(PQexec(connection_.get(), "COMMIT"));
  if (std::string_view(PQcmdStatus(result.get())) == "COMMIT") return;
  throw Error(login_.fault, login_.title + " rolled the transaction back", "Run again.");
}

void Connection::abandon(bool partly) noexcept {
  cancel_copy();
  PQclear(PQexec(connection_.get(), partly ? "ROLLBACK TO SAVEPOINT usable" : "ROLLBACK"));
}

std::int64_t Connection::execute(const std::string& sql) {
  const Result result = checked(PQexec(connection_.get(), sql.c_str()));
  return parse_number(PQcmdTuples(result.get())).value_or(0);
}

void Connection::put_copy_data(std::string_view data) {
  if (PQputCopyData(connection_.get(), data.data(), static_cast<int>(data.size())) != 1)
    checked(nullptr);
}

std::int64_t Connection::end_copy() {
  PQputCopyEnd(connection_.get(), nullptr);
  const Result result = checked(PQgetResult(connection_.get()));
  recover();
  return parse_number(PQcmdTuples(result.get())).value_or(0);
}

std::vector<Names> Connection::query(const std::string& sql, const Names& parameters) {
  std::vector<const char*> values;
  for (const std::string& parameter : parameters) values.push_back(parameter.c_str());
  const Result result =
      checked(PQexecParams(connection_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                           values.data(), nullptr, nullptr, 0));
  std::vector<Names> rows;
  for (int row = 0; row < PQntuples(result.get()); ++row) {
    Names& cells = rows.emplace_back();
    for (int column = 0; column < PQnfields(result.get()); ++column) {
      cells.emplace_back(PQgetvalue(result.get(), row, column));
    }
  }
  return rows;
}

std::vector<Field> Connection::fields(const std::string& select) {
  checked(PQprepare(connection_.get(), "", select.c_str(), 0, nullptr));
  const Result result = checked(PQdescribePrepared(connection_.get(), ""));
  std::vector<Field> fields(static_cast<std::size_t>(PQnfields(result.get())));
  for (int index = 0; Field& field : fields) {
    field = {.name = PQfname(result.get(), index),
             .type = PQftype(result.get(), index),
             .modifier = PQfmod(result.get(), index)};
    ++index;
  }
  return fields;
}

void Connection::start_copy(const std::string& select) {
  query(fmt::format("COPY ({}) TO STDOUT (FORMAT binary)", select));
  copying_ = true;
}

std::string_view Connection::next_copy_data() {
  if (!copying_) return {};
  copy_data_.reset();
  char* data = nullptr;
  const int size = PQgetCopyData(connection_.get(), &data, 0);
  copy_data_.reset(data);
  if (size > 0) return {data, static_cast<std::size_t>(size)};
  copying_ = false;
  checked(size == -1 ? PQgetResult(connection_.get()) : nullptr);
  recover();
  return {};
}

void Connection::cancel_copy() noexcept {
  if (!copying_) return;
  copying_ = false;
  cancel();
  for (char* data = nullptr; PQgetCopyData(connection_.get(), &data, 0) > 0;) PQfreemem(data);
  recover();
}

}  // namespace tidemark::postgres
