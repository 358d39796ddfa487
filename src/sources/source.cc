#include "sources/source.h"

#include <fmt/format.h>

#include "sources/mysql/source.h"
#include "sources/odbc/source.h"
#include "sources/postgres/source.h"
#include "sources/recorder.h"
#include "sources/sqlite/source.h"
#include "sql/sql.h"

namespace tidemark {

std::string SourceSql::name(const std::string& identifier) const { return sql::quote(identifier); }

std::string SourceSql::within(const SourceColumn& stamp, MarkRange range) const {
  const std::string column = name(stamp.name);
  Names bounds{column + " IS NOT NULL"};
  if (range.from != MarkRange::kLowest) {
    bounds.push_back(column + " >= " + bound(stamp, range.from));
  }
  if (range.to != MarkRange::kHighest) bounds.push_back(column + " < " + bound(stamp, range.to));
  return "(" + join(bounds, " AND ") + ")";
}

std::string SourceSql::extreme(std::string_view aggregate, const SourceColumn& stamp) const {
  return fmt::format("{}({})", aggregate, name(stamp.name));
}

std::string SourceSql::scripted(const std::string& statement) const { return statement + ";"; }

std::string SourceSql::bound(const SourceColumn& stamp, Mark mark) const {
  if (stamp.type.is_number()) return std::to_string(mark);
  return stamp.type.is(Kind::TimestampTz) ? sql::literal(instant_at(mark))
                                          : sql::literal(wall_time_at(mark));
}

std::unique_ptr<Source> connect(const SourceSpec& spec, Purpose purpose) {
  if (spec.unset) throw Error(*spec.unset);
  switch (spec.system) {
    case SourceSpec::System::Postgres: return postgres::connect(spec, purpose);
    case SourceSpec::System::Mysql: return mysql::connect(spec, purpose);
    case SourceSpec::System::Odbc: return odbc::connect(spec, purpose);
    case SourceSpec::System::Sqlite: return sqlite::connect(spec, purpose);
    default: throw std::logic_error("no database is known for source " + spec.name.text);
  }
}

Error not_set_up(const std::string& problem) {
  return {
      Fault::Source, problem,
      "Run `tidemark setup --apply`, or give what `tidemark setup` prints to an administrator."};
}

Error no_plain_table(const Relation& relation) {
  return {Fault::Source,
          fmt::format("{} is no plain, transactional table, so its changes cannot be recorded",
                      relation.sql),
          "Use `capture: snapshot` or `capture: watermark`."};
}

Error missing_table(const FeedSpec& feed, const Names& known) {
  const std::string table = join(feed.table, ".");
  return {Fault::Source,
          fmt::format("source {} has no table '{}' (tidemark.yml, line {})", feed.source.text,
                      table, feed.source.line),
          suggest(table, known)};
}

}  // namespace tidemark
