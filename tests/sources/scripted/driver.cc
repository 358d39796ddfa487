// An ODBC driver that passes each call to a test, and hands back the test's reply: see server.py.
// Its connection string ends in `Socket=PATH`. Requests and replies are lines of JSON.
#include <sql.h>
#include <sqlext.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

namespace {

using nlohmann::json;

struct Target {
  SQLSMALLINT form = 0;
  char* buffer = nullptr;
  SQLLEN width = 0;
  SQLLEN* size = nullptr;
};

/// An environment, a connection or a statement.
struct Handle {
  int socket = -1;
  json reply = json::object();
  std::map<int, Target> bound;
  SQLULEN block_rows = 1;
  SQLULEN* fetched = nullptr;
  std::size_t next_row = 0;
  std::map<int, std::size_t> delivered;  // Of the current row's values, by SQLGetData.

  SQLRETURN ask(std::string_view call, const std::string& text) {
    const std::string request = json{{"call", call}, {"text", text}}.dump() + "\n";
    send(socket, request.data(), request.size(), MSG_NOSIGNAL);
    std::string line;
    for (char byte = 0; recv(socket, &byte, 1, 0) == 1 && byte != '\n';) line += byte;
    reply = json::parse(line.empty() ? R"({"error": ["08S01", "link failure"]})" : line);
    next_row = 0;
    return reply.contains("error") ? SQL_ERROR : SQL_SUCCESS;
  }
};

Handle& self(SQLHANDLE handle) { return *static_cast<Handle*>(handle); }

std::string text_of(const SQLCHAR* text, SQLINTEGER length) {
  const auto* chars = reinterpret_cast<const char*>(text);
  if (chars == nullptr) return "";
  return length == SQL_NTS ? std::string(chars) : std::string(chars, length);
}

SQLRETURN put_text(const std::string& text, SQLPOINTER out, SQLSMALLINT room, SQLSMALLINT* size) {
  if (out != nullptr && room > 0) {
    static_cast<char*>(out)[text.copy(static_cast<char*>(out), room - 1)] = '\0';
  }
  if (size != nullptr) *size = static_cast<SQLSMALLINT>(text.size());
  return SQL_SUCCESS;
}

/// Writes what fits of a value, from the byte `from` on, and returns how many bytes that were.
std::size_t put_value(const json& value, const Target& target, std::size_t from) {
  *target.size = SQL_NULL_DATA;
  if (value.is_null()) return 0;
  std::string bytes = value;
  std::size_t terminator = target.form == SQL_C_CHAR ? 1 : 0;
  if (target.form == SQL_C_WCHAR) {
    const auto wide = std::filesystem::path(std::u8string(bytes.begin(), bytes.end())).u16string();
    terminator = sizeof(char16_t);
    bytes.assign(reinterpret_cast<const char*>(wide.c_str()), wide.size() * terminator);
  } else if (target.form == SQL_C_DOUBLE) {
    const auto number = std::bit_cast<std::array<char, sizeof(double)>>(std::stod(bytes));
    bytes.assign(number.begin(), number.end());
  }
  *target.size = static_cast<SQLLEN>(bytes.size() - from);
  const std::size_t count = bytes.copy(target.buffer, target.width - terminator, from);
  std::memset(target.buffer + count, 0, terminator);
  return count;
}

}  // namespace

// NOLINTBEGIN(readability-*, misc-const-correctness): ODBC's headers fix these signatures.

SQLRETURN SQLAllocHandle(SQLSMALLINT kind, SQLHANDLE parent, SQLHANDLE* out) {
  *out = new Handle{.socket = kind == SQL_HANDLE_STMT ? self(parent).socket : -1};
  return SQL_SUCCESS;
}

SQLRETURN SQLFreeHandle(SQLSMALLINT, SQLHANDLE handle) {
  delete &self(handle);
  return SQL_SUCCESS;
}

SQLRETURN SQLSetEnvAttr(SQLHENV, SQLINTEGER, SQLPOINTER, SQLINTEGER) { return SQL_SUCCESS; }

SQLRETURN SQLDriverConnect(SQLHDBC connection, SQLHWND, SQLCHAR* text, SQLSMALLINT length, SQLCHAR*,
                           SQLSMALLINT, SQLSMALLINT*, SQLUSMALLINT) {
  const std::string settings = text_of(text, length);
  sockaddr_un address{.sun_family = AF_UNIX};
  settings.copy(address.sun_path, sizeof address.sun_path - 1, settings.rfind('=') + 1);
  self(connection).socket = socket(AF_UNIX, SOCK_STREAM, 0);
  std::ignore =
      connect(self(connection).socket, reinterpret_cast<sockaddr*>(&address), sizeof address);
  return self(connection).ask("connect", settings);
}

SQLRETURN SQLDisconnect(SQLHDBC connection) {
  close(self(connection).socket);
  return SQL_SUCCESS;
}

SQLRETURN SQLSetConnectAttr(SQLHDBC connection, SQLINTEGER name, SQLPOINTER value, SQLINTEGER) {
  if (name != SQL_ATTR_AUTOCOMMIT || value != nullptr) return SQL_SUCCESS;
  return self(connection).ask("begin", "");
}

SQLRETURN SQLEndTran(SQLSMALLINT, SQLHANDLE, SQLSMALLINT) { return SQL_SUCCESS; }

SQLRETURN SQLGetInfo(SQLHDBC connection, SQLUSMALLINT topic, SQLPOINTER out, SQLSMALLINT room,
                     SQLSMALLINT* size) {
  self(connection).ask("info", std::to_string(topic));
  const json& reply = self(connection).reply;
  return reply.contains("text") ? put_text(reply["text"], out, room, size) : SQL_ERROR;
}

SQLRETURN SQLGetDiagRec(SQLSMALLINT, SQLHANDLE handle, SQLSMALLINT number, SQLCHAR* state,
                        SQLINTEGER* native, SQLCHAR* message, SQLSMALLINT room, SQLSMALLINT* size) {
  const json& reply = self(handle).reply;
  if (number > 1 || !reply.contains("error")) return SQL_NO_DATA;
  *native = 0;
  put_text(reply["error"][0], state, SQL_SQLSTATE_SIZE + 1, nullptr);
  return put_text(reply["error"][1], message, room, size);
}

SQLRETURN SQLGetDiagField(SQLSMALLINT, SQLHANDLE, SQLSMALLINT, SQLSMALLINT, SQLPOINTER, SQLSMALLINT,
                          SQLSMALLINT*) {
  return SQL_NO_DATA;
}

SQLRETURN SQLExecDirect(SQLHSTMT statement, SQLCHAR* text, SQLINTEGER length) {
  return self(statement).ask("execute", text_of(text, length));
}

SQLRETURN SQLTables(SQLHSTMT statement, SQLCHAR*, SQLSMALLINT, SQLCHAR*, SQLSMALLINT,
                    SQLCHAR* table, SQLSMALLINT length, SQLCHAR*, SQLSMALLINT) {
  return self(statement).ask("tables", text_of(table, length));
}

SQLRETURN SQLPrimaryKeys(SQLHSTMT statement, SQLCHAR*, SQLSMALLINT, SQLCHAR*, SQLSMALLINT,
                         SQLCHAR* table, SQLSMALLINT length) {
  return self(statement).ask("keys", text_of(table, length));
}

SQLRETURN SQLNumResultCols(SQLHSTMT statement, SQLSMALLINT* count) {
  *count = static_cast<SQLSMALLINT>(self(statement).reply["columns"].size());
  return SQL_SUCCESS;
}

SQLRETURN SQLDescribeCol(SQLHSTMT statement, SQLUSMALLINT number, SQLCHAR* name, SQLSMALLINT room,
                         SQLSMALLINT* length, SQLSMALLINT* type, SQLULEN* size, SQLSMALLINT* digits,
                         SQLSMALLINT*) {
  const json& column = self(statement).reply["columns"][number - 1];
  *type = column["type"];
  *size = column["size"];
  *digits = column["digits"];
  return put_text(column["name"], name, room, length);
}

/// Whatever is asked, it gives the name of the type.
SQLRETURN SQLColAttribute(SQLHSTMT statement, SQLUSMALLINT number, SQLUSMALLINT, SQLPOINTER out,
                          SQLSMALLINT room, SQLSMALLINT* size, SQLLEN*) {
  return put_text(self(statement).reply["columns"][number - 1]["native"], out, room, size);
}

SQLRETURN SQLSetStmtAttr(SQLHSTMT statement, SQLINTEGER name, SQLPOINTER value, SQLINTEGER) {
  if (name == SQL_ATTR_ROW_ARRAY_SIZE) self(statement).block_rows = std::bit_cast<SQLULEN>(value);
  if (name == SQL_ATTR_ROWS_FETCHED_PTR) self(statement).fetched = static_cast<SQLULEN*>(value);
  return SQL_SUCCESS;
}

SQLRETURN SQLBindCol(SQLHSTMT statement, SQLUSMALLINT number, SQLSMALLINT form, SQLPOINTER buffer,
                     SQLLEN width, SQLLEN* sizes) {
  self(statement).bound[number - 1] = {
      .form = form, .buffer = static_cast<char*>(buffer), .width = width, .size = sizes};
  return SQL_SUCCESS;
}

SQLRETURN SQLFetch(SQLHSTMT handle) {
  Handle& statement = self(handle);
  const json& rows = statement.reply["rows"];
  SQLULEN count = 0;
  for (; count < statement.block_rows && statement.next_row < rows.size(); ++count) {
    for (auto [column, target] : statement.bound) {
      target.buffer += count * target.width;
      target.size += count;
      put_value(rows[statement.next_row][column], target, 0);
    }
    ++statement.next_row;
  }
  statement.delivered.clear();
  if (statement.fetched != nullptr) *statement.fetched = count;
  return count > 0 ? SQL_SUCCESS : SQL_NO_DATA;
}

SQLRETURN SQLGetData(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT form, SQLPOINTER buffer,
                     SQLLEN width, SQLLEN* size) {
  Handle& statement = self(handle);
  std::size_t& delivered = statement.delivered[number];
  delivered +=
      put_value(statement.reply["rows"][statement.next_row - 1][number - 1],
                {.form = form, .buffer = static_cast<char*>(buffer), .width = width, .size = size},
                delivered);
  return SQL_SUCCESS;
}

// NOLINTEND(readability-*, misc-const-correctness)
