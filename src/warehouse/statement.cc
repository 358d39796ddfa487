#include "warehouse/statement.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "sql/sql.h"

namespace tidemark {
namespace {

using Verb = Statement::Verb;

class Reader {
 public:
  Reader(std::string_view sql, Statement& into) : tokens_(sql), statement_(into) {}

  void read() {
    statement_.verb = verb();
    statement_.if_missing = take("IF NOT EXISTS");
    take("IF EXISTS");
    statement_.target = TableName::at(tokens_, at_);
    at_ += statement_.target.schema.empty() ? 1 : 3;
    if (statement_.verb >= Verb::Update) return read_change();
    if (tokens_[at_].is("(") && tokens_[at_ + 1].is_name()) {
      ++at_;
      read_columns(up_to(tokens_.find(")", at_)), 1);
      ++at_;
    }
    take("AS");
    statement_.rows = tokens_.spelled(at_);
  }

 private:
  bool take(std::string_view phrase) {
    std::size_t end = at_;
    for (const std::string& word : split(phrase, ' ')) {
      if (!tokens_[end++].is(word)) return false;
    }
    at_ = end;
    return true;
  }

  std::string up_to(std::size_t end) { return tokens_.spelled(std::exchange(at_, end), end); }

  Verb verb() {
    if (take("INSERT INTO")) return Verb::Insert;
    if (take("UPDATE")) return Verb::Update;
    if (take("DELETE FROM")) return Verb::Delete;
    if (take("DROP TABLE")) return Verb::DropTable;
    if (take("DROP VIEW")) return Verb::DropView;
    if (take("CREATE")) {
      statement_.replaces = take("OR REPLACE");
      statement_.temporary = take("TEMPORARY");
      if (take("SCHEMA")) return Verb::CreateSchema;
      if (take("TABLE")) return Verb::CreateTable;
      if (take("VIEW")) return Verb::CreateView;
    }
    throw std::logic_error("not every warehouse can execute " + tokens_.spelled(0, 6));
  }

  /// Each item is a name and, from the token `value_at` on, its value.
  void read_columns(const std::string& list, std::size_t value_at) {
    for (const std::string& item : sql::items_of(list)) {
      const sql::Tokens parts(item);
      statement_.columns.push_back(parts[0].name());
      statement_.values.push_back(parts.spelled(value_at));
    }
  }

  void read_change() {
    take("AS");
    statement_.alias =
        tokens_[at_].is_name() ? tokens_[at_++].text : sql::quote(statement_.target.name);
    const std::size_t where = tokens_.find("WHERE", at_);
    if (take("SET")) {
      std::size_t from = tokens_.find("FROM", at_);
      while (from < where && tokens_[from - 1].is("DISTINCT"))
        from = tokens_.find("FROM", from + 1);
      read_columns(up_to(std::min(from, where)), 2);
    }
    if (take("FROM") || take("USING")) statement_.rows = up_to(where);
    if (take("WHERE")) statement_.condition = tokens_.spelled(at_);
  }

  sql::Tokens tokens_;
  Statement& statement_;
  std::size_t at_ = 0;
};

}  // namespace

TableName TableName::at(const sql::Tokens& tokens, std::size_t first) {
  if (!tokens[first + 1].is(".")) return {.name = tokens[first].name()};
  return {.schema = tokens[first].name(), .name = tokens[first + 2].name()};
}

std::string TableName::sql() const {
  return (schema.empty() ? "" : sql::quote(schema) + ".") + sql::quote(name);
}

Statement::Statement(std::string_view sql) { Reader(sql, *this).read(); }

}  // namespace tidemark
