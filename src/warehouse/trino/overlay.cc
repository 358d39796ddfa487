#include "warehouse/trino/overlay.h"

#include <fmt/format.h>

#include <algorithm>

#include "sql/sql.h"
#include "warehouse/warehouse.h"

namespace tidemark::trino {
namespace {

class Translator {
 public:
  Translator(const std::string& query, const Overlay& overlay, Catalog& catalog)
      : tokens_(respelled(query, catalog)), overlay_(overlay), catalog_(catalog) {}

  Translated run() {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (!tokens_[at].is_name() || tokens_[at - 1].is(".")) continue;
      tokens_[at + 1].is(".") ? take_qualified(at) : take_plain(at);
    }
    return {.sql = with_definitions(), .is_stable = is_stable_ && !tokens_.has("OVER")};
  }

 private:
  /// What stands in for a table or view; nothing if Trino's own will do.
  std::optional<std::string> stand_in(const TableName& table) {
    const auto view = [&](const std::string& definition) {
      return "(" + translate(definition, overlay_, catalog_).sql + ")";
    };
    if (const auto change = overlay_.changes.find(table); change != overlay_.changes.end()) {
      is_stable_ = false;
      if (const auto* draft = std::get_if<Draft>(&change->second)) return draft->rows();
      if (const auto* made = std::get_if<Overlay::View>(&change->second))
        return view(made->definition);
      return std::nullopt;
    }
    const auto entry = catalog_.entries().find(table);
    if (entry == catalog_.entries().end()) return std::nullopt;
    is_stable_ = false;
    const bool may_be_stale = entry->second.is_view && !overlay_.changes.empty() &&
                              std::ranges::contains(kOwnSchemas, table.schema);
    return may_be_stale ? std::optional(view(catalog_.definition_of(table))) : std::nullopt;
  }

  /// A name with a schema gives way to a subquery.
  void take_qualified(std::size_t at) {
    if (!tokens_[at + 2].is_name()) return;
    const TableName table = catalog_.locate(TableName::at(tokens_, at));
    const auto relation = stand_in(table);
    const sql::Token& next = tokens_[at + 3];
    const std::string name = sql::quote(table.name);
    if (relation) {
      const bool has_alias = next.is_name() || next.is("AS");
      tokens_.replace(at, next.is(".") ? name : *relation + (has_alias ? "" : " " + name), 3);
    } else if (table.schema == kOwnSchemas.front() && !catalog_.entries().contains(table)) {
      // A scratch warehouse must not see the real one's.
      throw InvalidSql("the warehouse has no table " + table.sql());
    }
  }

  /// A name alone may be a column's, so it stays, and a WITH gives it its meaning as a table.
  void take_plain(std::size_t at) {
    const std::string name = tokens_[at].name();
    if (contains(seen_, name)) return;
    seen_.push_back(name);
    std::optional<std::string> relation;
    if (const auto found = overlay_.temporary.find(name); found != overlay_.temporary.end()) {
      const auto* draft = std::get_if<Draft>(&found->second);
      relation = draft != nullptr ? draft->rows() : std::get<std::string>(found->second);
    } else {
      relation = stand_in(catalog_.locate({.name = name}));
    }
    if (relation)
      definitions_.push_back(fmt::format("{} AS (SELECT * FROM {})", sql::quote(name), *relation));
  }

  /// Around a query that has its own WITH, since that may define the same names.
  [[nodiscard]] std::string with_definitions() const {
    if (definitions_.empty()) return tokens_.spelled();
    const std::string query = tokens_.spelled();
    return fmt::format("WITH {} {}", join(definitions_),
                       tokens_[0].is("WITH") ? fmt::format("SELECT * FROM ({})", query) : query);
  }

  sql::Tokens tokens_;
  const Overlay& overlay_;
  Catalog& catalog_;
  Names seen_;
  Names definitions_;
  bool is_stable_ = true;
};

}  // namespace

std::string respelled(const std::string& sql, const Catalog& catalog) {
  sql::Tokens tokens(sql);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].name() == kOwnSchemas.front() && tokens[at + 1].is(".") &&
        tokens[at + 2].is_name())
      tokens.replace(at + 2, sql::quote(catalog.locate(TableName::at(tokens, at)).name));
    const sql::Token& time = tokens[at + 4];
    if (tokens[at].is("TIMESTAMP") && tokens[at + 3].is("ZONE") &&
        time.kind == sql::Token::Kind::Text)
      tokens.replace(
          at, fmt::format("CAST(TIMESTAMP {} AS TIMESTAMP(6) WITH TIME ZONE)", time.text), 5);
  }
  return tokens.spelled();
}

Translated translate(const std::string& query, const Overlay& overlay, Catalog& catalog) {
  return Translator(query, overlay, catalog).run();
}

}  // namespace tidemark::trino
