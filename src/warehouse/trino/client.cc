#include "warehouse/trino/client.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/interrupt.h"
#include "warehouse/trino/http.h"
#include "warehouse/trino/values.h"
#include "warehouse/warehouse.h"

namespace tidemark::trino {
namespace {

using nlohmann::json;

[[noreturn]] void fail(const json& error) {
  const std::string name = error.value("errorName", "");
  std::string message = error.value("message", name);
  // The position is in a statement that is mostly not the user's.
  if (message.starts_with("line ")) message.erase(0, message.find(": ") + 2);
  const std::string problem = "the warehouse: " + message;
  if (error.contains("errorLocation") || name.ends_with("NOT_FOUND") || name == "NOT_SUPPORTED")
    throw InvalidSql(problem);
  const bool may_pass = error.value("errorType", "") != "USER_ERROR";
  throw Error(Fault::Warehouse, problem, may_pass ? "See to Trino, and run again." : "");
}

/// The answer to one statement. Only its last page shows that the statement has succeeded.
class Answer final : public RowStream {
 public:
  Answer(Http& http, const std::string& statement) : http_(http) {
    take(http.post_statement(statement));
  }

  ~Answer() override {
    if (!next_url_.empty()) http_.cancel(next_url_);
  }

  void await_columns() {
    while (columns_.empty() && turn_page()) {
    }
  }

  std::int64_t await_end() {
    while (turn_page()) {
    }
    return written_;
  }

  [[nodiscard]] const Columns& columns() const override { return columns_; }

  Batch next() override {
    while (rows_.empty() && turn_page()) {
    }
    return rows_.empty() ? nullptr : to_batch(std::exchange(rows_, {}), columns_);
  }

 private:
  bool turn_page() {
    if (next_url_.empty()) return false;
    if (may_be_interrupted_) throw_if_interrupted();
    take(http_.get(next_url_));
    return true;
  }

  void take(const std::string& text) {
    json page = json::parse(text, nullptr, false);
    if (!page.is_object() || !page.contains("id")) {
      throw Error(Fault::Warehouse, "the warehouse's answer is not Trino's",
                  "Check the host and port in its URL.");
    }
    next_url_ = page.value("nextUri", "");
    if (page.contains("error")) fail(page["error"]);
    written_ = page.value("updateCount", written_);
    rows_ = std::move(page["data"]);
    if (!columns_.empty()) return;
    for (const json& column : page["columns"]) {
      columns_.push_back(
          {.name = column.value("name", ""), .type = type_named(column.value("type", ""))});
    }
  }

  Http& http_;
  // What begins after Ctrl-C is there to clean up.
  bool may_be_interrupted_ = !interruption().stop_requested();
  std::string next_url_;
  Columns columns_;
  json rows_;
  std::int64_t written_ = 0;
};

}  // namespace

Client::Client(const Address& address, const Zone& zone, const std::string& source)
    : http_(std::make_unique<Http>(address, zone, source)) {}

Client::~Client() = default;

std::int64_t Client::execute(const std::string& statement) {
  return Answer(*http_, statement).await_end();
}

Stream Client::query(const std::string& select) {
  auto answer = std::make_unique<Answer>(*http_, select);
  answer->await_columns();
  return answer;
}

Rows Client::rows(const std::string& select) { return to_rows(*query(select), Zone{}); }

Columns Client::describe(const std::string& select) {
  Answer answer(*http_, fmt::format("SELECT * FROM ({}) LIMIT 0", select));
  answer.await_end();
  return answer.columns();
}

}  // namespace tidemark::trino
