#pragma once

#include <sqlite3.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "project/project.h"

namespace tidemark::sqlite {

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

/// The bytes of a text or a blob, valid for as long as the value is.
std::string_view bytes_of(sqlite3_value* value);

/// A file that must exist. Every call throws an Error of Fault::Source, or of
/// Fault::Interrupted after Ctrl-C.
class Database {
 public:
  Database(const SourceSpec& spec, bool writes);

  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

  Statement prepare(const std::string& sql);
  /// False at the end.
  bool step(const Statement& statement);
  /// Rows as text, with NULL as empty text.
  std::vector<Names> query(const std::string& sql);

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace tidemark::sqlite
