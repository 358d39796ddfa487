#include "sources/source.h"

#include <fmt/format.h>

#include "sources/postgres/source.h"
#include "sources/sqlite/source.h"

namespace tidemark {

std::unique_ptr<Source> connect(const SourceSpec& spec) {
  if (spec.unset) throw Error(*spec.unset);
  return spec.system == SourceSpec::System::Postgres ? postgres::connect(spec)
                                                     : sqlite::connect(spec);
}

Error missing_table(const FeedSpec& feed, const Names& known) {
  const std::string table = join(feed.table, ".");
  return {Fault::Source,
          fmt::format("source {} has no table '{}' (tidemark.yml, line {})", feed.source.text,
                      table, feed.source.line),
          suggest(table, known)};
}

}  // namespace tidemark
