#pragma once

#include <libpq-fe.h>

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "project/project.h"

namespace tidemark::postgres {

/// By this name, other runs know that a transaction will not write.
inline constexpr std::string_view kApplicationName = "tidemark reader";

struct Field {
  std::string name;
  Oid type = 0;
  int modifier = -1;
};

/// A read-only session whose output does not depend on the server's settings.
/// Every call throws an Error of Fault::Source, or of Fault::Interrupted after Ctrl-C.
class Connection {
 public:
  explicit Connection(const SourceSpec& spec);

  /// Rows as text, with NULL as empty text.
  std::vector<Names> query(const std::string& sql, const Names& parameters = {});
  /// The columns that `select` would give. It is not run.
  std::vector<Field> fields(const std::string& select);

  /// Inside a transaction: a statement that fails from now on leaves the transaction usable.
  void protect_transaction();

  void start_copy(const std::string& select);
  /// The next piece of binary COPY data, valid until the next call. Empty at the end.
  std::string_view next_copy_data();
  /// Abandons a COPY that has not reached its end.
  void cancel_copy() noexcept;

 private:
  template <auto Free>
  struct Deleter {
    void operator()(auto* pointer) const { Free(pointer); }
  };
  using Result = std::unique_ptr<PGresult, Deleter<PQclear>>;

  Result checked(PGresult* result);
  void cancel() noexcept;
  void recover() noexcept;

  std::string name_;
  std::unique_ptr<PGconn, Deleter<PQfinish>> connection_;
  std::unique_ptr<PGcancel, Deleter<PQfreeCancel>> canceller_;
  std::unique_ptr<char, Deleter<PQfreemem>> copy_data_;
  bool copying_ = false;
  std::stop_callback<std::function<void()>> on_interrupt_;
};

}  // namespace tidemark::postgres
