#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "sources/odbc/connection.h"
#include "sources/recording.h"

namespace tidemark::odbc {

/// ODBC passes numbers in the place of pointers.
inline SQLPOINTER as_attribute(SQLULEN number) {
  return reinterpret_cast<SQLPOINTER>(number);  // NOLINT(performance-no-int-to-ptr)
}

struct Field {
  std::string name;
  std::string native;  ///< The name of its type, in small letters.
  SQLSMALLINT type = 0;
  SQLULEN size = 0;
  SQLSMALLINT digits = 0;
};

/// One statement and its rows. They are fetched in blocks, column by column, wherever the driver
/// can still deliver a value that is too long for its place in a block.
class Cursor {
 public:
  explicit Cursor(const Connection& connection);

  /// `wanted` are the types in which the results will be read, if that is known.
  void execute(const std::string& sql, const Columns& wanted = {});
  /// Calls one of the catalogue functions on the statement's handle.
  void look_up(const std::function<SQLRETURN(SQLHSTMT)>& function);

  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  /// Numbers and times are spelled as append_iso_text() reads them. Valid until the next call, and
  /// null at the end.
  const SpelledRow* next();
  /// The remaining rows as text, with NULL as empty text.
  std::vector<Names> rest();

 private:
  struct Buffer {
    SQLSMALLINT form = SQL_C_WCHAR;
    std::size_t width = 0;  // Of one value, with its terminator.
    std::vector<char> block;
    std::vector<SQLLEN> sizes;
    std::string whole;  // A value that was fetched by itself.
    std::string text;
  };

  void check(SQLRETURN status) const { connection_.check(status, statement_); }
  void describe(const Columns& wanted);
  void bind();
  Spelled value(SQLUSMALLINT index);
  bool fetch_whole(SQLUSMALLINT index);

  const Connection& connection_;
  Handle statement_;
  std::vector<Field> fields_;
  std::vector<Buffer> buffers_;
  bool is_bound_ = false;
  SQLULEN fetched_ = 0;
  SQLULEN row_ = 0;
  SpelledRow values_;
  std::stop_callback<std::function<void()>> on_interrupt_;
};

}  // namespace tidemark::odbc
