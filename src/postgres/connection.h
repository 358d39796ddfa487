#pragma once

#include <libpq-fe.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"

namespace tidemark::postgres {

/// By this name, other runs know that a transaction will not write.
inline constexpr std::string_view kApplicationName = "tidemark reader";

struct Field {
  std::string name;
  Oid type = 0;
  int modifier = -1;
};

struct Login {
  std::string url;
  std::string title;  ///< How messages name the server, as in "source shop".
  Zone zone;
  bool writes = false;
  Fault fault = Fault::Source;
  /// What the user should do about a statement that fails with this SQLSTATE.
  std::string (*remedy)(std::string_view state) = nullptr;
};

struct ServerError : Error {
  ServerError(const Error& error, std::string_view sqlstate) : Error(error), state(sqlstate) {}

  std::string state;  ///< Empty if the connection broke.
};

/// A session whose output does not depend on the server's settings. Every call throws a
/// ServerError of the login's fault or of Fault::Outage, or after Ctrl-C a Fault::Interrupted.
class Connection {
 public:
  explicit Connection(Login login);

  [[nodiscard]] int major_version() const { return PQserverVersion(connection_.get()) / 10'000; }

  /// Runs any number of statements. Returns the number of rows that the last one wrote.
  std::int64_t execute(const std::string& sql);
  /// Rows as text, with NULL as empty text.
  std::vector<Names> query(const std::string& sql, const Names& parameters = {});
  /// The columns that `select` would give. It is not run.
  std::vector<Field> fields(const std::string& select);

  /// Inside a transaction: a statement that fails from now on leaves the transaction usable.
  void protect_transaction();
  /// Unlike COMMIT, it fails if a statement has failed.
  void commit();
  /// Rolls the transaction back; `partly`, to where it was last protected.
  void abandon(bool partly) noexcept;

  /// After COPY FROM STDIN. If the server refuses the data, end_copy() says so.
  void put_copy_data(std::string_view data);
  /// Returns the number of rows.
  std::int64_t end_copy();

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

  Login login_;
  std::unique_ptr<PGconn, Deleter<PQfinish>> connection_;
  std::unique_ptr<PGcancel, Deleter<PQfreeCancel>> canceller_;
  std::unique_ptr<char, Deleter<PQfreemem>> copy_data_;
  bool copying_ = false;
  std::stop_callback<std::function<void()>> on_interrupt_;
};

}  // namespace tidemark::postgres
