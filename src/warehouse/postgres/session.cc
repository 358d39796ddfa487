#include "warehouse/postgres/session.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "postgres/types.h"
#include "sql/sql.h"

namespace tidemark::postgres {
namespace {

constexpr int kOldestServer = 16;

// An increment's plans should use the indexes, and its statistics be quick to gather. A server
// that notices a killed client frees the lock for the next run.
constexpr const char* kSettings = R"(
  SET random_page_cost = 1.1; SET default_statistics_target = 25;
  SET lock_timeout = 0; SET idle_session_timeout = 0; SET client_connection_check_interval = '1s';
  SET default_transaction_isolation = 'read committed')";

// A role named `tidemark` would otherwise take the schema of that name for its default.
constexpr const char* kSearchPath = R"(
  SELECT name FROM unnest(current_schemas(false)) WITH ORDINALITY s(name, place)
  WHERE name <> ALL ($1::name[]) ORDER BY place)";

constexpr const char* kTables = R"(
  SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'v') AND (nspname = ANY ($1::name[]) OR nspname = $2))";

std::string remedy_for(std::string_view state) {
  static const std::map<std::string_view, std::string> remedies{
      {"42501",
       "The role needs CREATE and TEMPORARY on the database, and CREATE on its default schema."},
      {"2BP01",
       "Something of yours depends on what has to change. Drop it, run again, and then create it "
       "anew."},
      {"22021",
       "PostgreSQL's text cannot hold a zero byte. Mend the value, or leave the column out."},
      {"53100", "Free some space on the warehouse's disk, and run again."},
      {"53200",
       "Lower `memory` in tidemark.yml, or raise the server's max_locks_per_transaction."}};
  const auto found = remedies.find(state);
  return found == remedies.end() ? "" : found->second;
}

/// Runs `action`, and tells a wrong statement from other failures by its SQLSTATE.
template <typename Action>
auto judged(Action action, std::string_view wrong_classes = "42 3F") {
  try {
    return action();
  } catch (const ServerError& error) {
    const bool is_wrong = contains(split(wrong_classes, ' '), error.state.substr(0, 2));
    if (is_wrong && error.state != "42501") throw InvalidSql(error.what());
    throw;
  }
}

bool follows_clause(const sql::Tokens& tokens, std::size_t at) {
  return tokens[at - 1].is_one_of("from join using into update table view exists schema") &&
         !tokens[at - 2].is("distinct") && !tokens[at - 4].is("extract");
}

}  // namespace

std::string shortened(const std::string& name) {
  constexpr std::size_t kLongest = 63;
  if (name.size() <= kLongest) return name;
  const std::string ending = "~" + fingerprint(fold_case(name)).substr(0, 8);
  std::size_t kept = kLongest - ending.size();
  while ((name[kept] & 0xC0) == 0x80) --kept;  // Not inside a character.
  return name.substr(0, kept) + ending;
}

Session::Session(const Project& project)
    : connection_({.url = project.warehouse.location,
                   .title = "the warehouse",
                   .zone = project.zone,
                   .writes = true,
                   .fault = Fault::Warehouse,
                   .remedy = remedy_for}) {
  configure(project);
  const std::string own = fmt::format("{{{}}}", fmt::join(kOwnSchemas, ","));
  Names path;
  for (const Names& row : connection_.query(kSearchPath, {own})) path.push_back(row[0]);
  if (path.empty()) {
    throw Error(Fault::Warehouse, "the warehouse has no default schema",
                "Create the schema that its search_path names, and grant the role its use.");
  }
  default_schema_ = path.front();
  search_path_ = sql::list(path);
  connection_.execute("SET search_path = " + search_path_);
  for (const Names& row : connection_.query(kTables, {own, default_schema_})) {
    tables_.insert({.schema = row[0], .name = row[1]});
  }
}

void Session::configure(const Project& project) {
  if (connection_.major_version() < kOldestServer) {
    throw Error(Fault::Warehouse,
                fmt::format("the warehouse is PostgreSQL {}", connection_.major_version()),
                fmt::format("Use version {} or later.", kOldestServer));
  }
  connection_.execute(kSettings);
  // A statement may sort and hash in several places at once, each with that much.
  const std::int64_t kilobytes =
      std::min<std::int64_t>(project.memory_bytes.value_or(1LL << 30) / 8 / 1024, 2'000'000);
  connection_.execute(fmt::format(
      "SET work_mem = '{0}kB'; SET temp_buffers = '{0}kB'; SET maintenance_work_mem = '{1}kB'",
      kilobytes, kilobytes * 2));
}

void Session::use_scratch_schemas() {
  scratch_suffix_ = ":" + connection_.query("SELECT pg_backend_pid()")[0][0];
  default_schema_ = "default" + scratch_suffix_;
  connection_.execute(fmt::format("CREATE SCHEMA {0}; SET search_path = {0}, {1}",
                                  sql::quote(default_schema_), search_path_));
}

std::string Session::schema(const std::string& name) const {
  if (name.empty()) return default_schema_;
  return std::ranges::contains(kOwnSchemas, name) ? name + scratch_suffix_ : name;
}

TableName Session::locate(const TableName& table) const {
  TableName exact{.schema = schema(table.schema), .name = shortened(table.name)};
  if (tables_.contains(exact)) return exact;
  const auto found = std::ranges::find_if(tables_, [&](const TableName& other) {
    return other.schema == exact.schema && same_name(other.name, exact.name);
  });
  return found == tables_.end() ? exact : *found;
}

std::string Session::respelled(const std::string& sql) {
  sql::Tokens tokens(sql);
  const auto rename = [&](std::size_t at, const std::string& name) {
    if (name != tokens[at].name()) tokens.replace(at, sql::quote(name));
  };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].is_name()) continue;
    const std::string name = tokens[at].name();
    const bool is_qualifier = tokens[at + 1].is(".");
    const bool begins_table = follows_clause(tokens, at);
    if (begins_table || (is_qualifier && tokens[at - 1].is(","))) {
      const TableName table = locate(TableName::at(tokens, at));
      const std::size_t last = is_qualifier ? at + 2 : at;
      if (tokens[last].kind == sql::Token::Kind::QuotedName && begins_table)
        rename(last, table.name);
      if (is_qualifier || tokens[at - 1].is("schema") || tokens[at - 4].is("schema"))
        rename(at, schema(name));
    }
    const std::string brief = shortened(tokens[at].name());
    if (brief != tokens[at].name()) long_names_[brief] = name;
    rename(at, brief);
  }
  return tokens.spelled();
}

std::int64_t Session::execute(const std::string& statement) {
  return judged([&] { return connection_.execute(respelled(statement)); });
}

std::vector<Names> Session::query(const std::string& select, const Names& parameters) {
  return judged([&] { return connection_.query(respelled(select), parameters); });
}

Columns Session::describe(const std::string& select) {
  Columns columns;
  for (const Field& field :
       judged([&] { return connection_.fields(respelled(select)); }, "42 3F 22 0A")) {
    std::optional<Type> type = type_with(field.type, field.modifier);
    if (!type) {
      const Names named = connection_.query(
          fmt::format("SELECT format_type({}, nullif({}, -1))", field.type, field.modifier))[0];
      type = Type{.kind = Kind::Other, .other = named[0]};
    }
    const auto known = long_names_.find(field.name);
    columns.push_back(
        {.name = known == long_names_.end() ? field.name : known->second, .type = *type});
  }
  return columns;
}

}  // namespace tidemark::postgres
