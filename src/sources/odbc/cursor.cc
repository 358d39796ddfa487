#include "sources/odbc/cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/interrupt.h"

namespace tidemark::odbc {
namespace {

constexpr std::size_t kLongestBound = 4000;  // Characters.
constexpr std::size_t kUsualLongValue = 512;
constexpr std::size_t kBlockBytes = std::size_t{4} << 20;
constexpr std::size_t kMostBlockRows = 4096;

/// Exact numbers and times come as text, since the structures for them lose digits.
SQLSMALLINT form_for(const Field& field, const Column* wanted) {
  switch (field.type) {
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE:
      return wanted == nullptr || wanted->type.is_float() ? SQL_C_DOUBLE : SQL_C_CHAR;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return SQL_C_BINARY;
    case SQL_BIT:
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
    case SQL_NUMERIC:
    case SQL_DECIMAL:
    case SQL_TYPE_DATE:
    case SQL_TYPE_TIME:
    case SQL_TYPE_TIMESTAMP: return SQL_C_CHAR;
    default: return SQL_C_WCHAR;
  }
}

std::size_t terminator_size(SQLSMALLINT form) {
  if (form == SQL_C_WCHAR) return sizeof(SQLWCHAR);
  return form == SQL_C_CHAR ? 1 : 0;
}

bool is_long(const Field& field, SQLSMALLINT form) {
  return (form == SQL_C_WCHAR || form == SQL_C_BINARY) &&
         (field.size == 0 || field.size > kLongestBound);
}

std::size_t width_for(const Field& field, SQLSMALLINT form) {
  constexpr std::size_t kLongestNumber = 176;  // Oracle's, with all of its zeros.
  if (form == SQL_C_DOUBLE) return sizeof(double);
  if (form == SQL_C_CHAR) return kLongestNumber;
  // A character may take two wide ones.
  return ((is_long(field, form) ? kUsualLongValue : field.size) + 2) * 2 * sizeof(SQLWCHAR);
}

}  // namespace

Cursor::Cursor(const Connection& connection)
    : connection_(connection),
      statement_(SQL_HANDLE_STMT, connection.handle().get()),
      on_interrupt_(interruption(), [this] { SQLCancel(statement_.get()); }) {}

void Cursor::execute(const std::string& sql, const Columns& wanted) {
  check(SQLExecDirectW(statement_.get(), widen(sql).data(), SQL_NTS));
  describe(wanted);
  bind();
}

void Cursor::look_up(const std::function<SQLRETURN(SQLHSTMT)>& function) {
  check(function(statement_.get()));
  describe({});
}

void Cursor::describe(const Columns& wanted) {
  SQLSMALLINT count = 0;
  check(SQLNumResultCols(statement_.get(), &count));
  for (int number = 1; number <= count; ++number) {
    std::array<SQLWCHAR, 512> text{};
    const auto taken = [&] {
      return narrow(text.data(), std::ranges::find(text, 0) - text.begin());
    };
    SQLSMALLINT ignored = 0;
    Field& field = fields_.emplace_back();
    check(SQLDescribeColW(statement_.get(), number, text.data(), text.size() - 1, &ignored,
                          &field.type, &field.size, &field.digits, &ignored));
    field.name = taken();
    text.fill(0);
    SQLColAttributeW(statement_.get(), number, SQL_DESC_TYPE_NAME, text.data(),
                     sizeof text - sizeof(SQLWCHAR), &ignored, nullptr);
    field.native = fold_case(taken());
    const SQLSMALLINT form =
        form_for(field, wanted.size() >= fields_.size() ? &wanted[number - 1] : nullptr);
    buffers_.push_back({.form = form, .width = width_for(field, form)});
  }
  values_.resize(fields_.size());
}

void Cursor::bind() {
  constexpr SQLUINTEGER kRefetches = SQL_GD_BLOCK | SQL_GD_BOUND;
  bool has_long = false;
  std::size_t row_width = 0;
  for (std::size_t index = 0; index < fields_.size(); ++index) {
    has_long |= is_long(fields_[index], buffers_[index].form);
    row_width += buffers_[index].width;
  }
  // MariaDB's driver claims to, but gives only one long value of each block.
  const bool refetches =
      (connection_.flags_about(SQL_GETDATA_EXTENSIONS) & kRefetches) == kRefetches &&
      !connection_.text_about(SQL_DRIVER_NAME).contains("maodbc");
  const bool keeps_to_sizes = connection_.text_about(SQL_DBMS_NAME) != "SQLite";
  if (fields_.empty() || (!refetches && (has_long || !keeps_to_sizes))) return;

  const std::size_t rows = std::clamp(kBlockBytes / row_width, 1UZ, kMostBlockRows);
  check(SQLSetStmtAttrW(statement_.get(), SQL_ATTR_ROW_ARRAY_SIZE, as_attribute(rows), 0));
  check(SQLSetStmtAttrW(statement_.get(), SQL_ATTR_ROWS_FETCHED_PTR, &fetched_, 0));
  for (SQLUSMALLINT number = 1; Buffer& buffer : buffers_) {
    buffer.block.resize(rows * buffer.width);
    buffer.sizes.resize(rows);
    check(SQLBindCol(statement_.get(), number++, buffer.form, buffer.block.data(),
                     static_cast<SQLLEN>(buffer.width), buffer.sizes.data()));
  }
  is_bound_ = true;
}

const SpelledRow* Cursor::next() {
  if (fields_.empty()) return nullptr;
  if (++row_ >= fetched_) {
    throw_if_interrupted();
    const SQLRETURN status = SQLFetch(statement_.get());
    check(status);
    if (status == SQL_NO_DATA) return nullptr;
    row_ = 0;
  }
  for (std::size_t index = 0; index < values_.size(); ++index) values_[index] = value(index);
  return &values_;
}

Spelled Cursor::value(SQLUSMALLINT index) {
  Buffer& buffer = buffers_[index];
  const SQLLEN size = is_bound_ ? buffer.sizes[row_] : SQL_NO_TOTAL;
  if (size == SQL_NULL_DATA) return kNullValue;
  std::string_view bytes;
  if (size >= 0 && size + terminator_size(buffer.form) <= buffer.width) {
    bytes = {&buffer.block[row_ * buffer.width], static_cast<std::size_t>(size)};
  } else if (fetch_whole(index)) {
    bytes = buffer.whole;
    if (is_bound_ && bytes.empty()) {
      throw Error(Fault::Source,
                  fmt::format("the ODBC driver lost a long value of '{}'", fields_[index].name),
                  "Try another driver, or leave that column out.");
    }
  } else {
    return kNullValue;
  }
  if (buffer.form == SQL_C_WCHAR) {
    buffer.text =
        narrow(reinterpret_cast<const SQLWCHAR*>(bytes.begin()), bytes.size() / sizeof(SQLWCHAR));
  } else if (buffer.form == SQL_C_DOUBLE) {
    double number = 0;
    bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
    buffer.text = fmt::to_string(number);
  } else {
    return {.text = bytes};
  }
  return {.text = buffer.text};
}

/// False for NULL.
bool Cursor::fetch_whole(SQLUSMALLINT index) {
  Buffer& buffer = buffers_[index];
  if (is_bound_) check(SQLSetPos(statement_.get(), row_ + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE));
  const std::size_t terminator = terminator_size(buffer.form);
  buffer.whole.clear();
  for (std::size_t room = kUsualLongValue;;) {
    const std::size_t had = buffer.whole.size();
    buffer.whole.resize(had + room + terminator);
    SQLLEN left = 0;
    check(SQLGetData(statement_.get(), index + 1, buffer.form, &buffer.whole[had],
                     static_cast<SQLLEN>(room + terminator), &left));
    if (left == SQL_NULL_DATA) return false;
    const bool is_all = left >= 0 && std::cmp_less_equal(left, room);
    buffer.whole.resize(had + (is_all ? left : room));
    if (is_all) return true;
    room = left == SQL_NO_TOTAL ? room * 2 : left - room;
  }
}

std::vector<Names> Cursor::rest() {
  std::vector<Names> rows;
  while (const SpelledRow* row = next()) {
    Names& cells = rows.emplace_back();
    for (const Spelled& cell : *row) cells.emplace_back(cell.text);
  }
  return rows;
}

}  // namespace tidemark::odbc
