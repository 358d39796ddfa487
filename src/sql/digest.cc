#include "sql/digest.h"

#include <fmt/format.h>

#include "sql/sql.h"

namespace tidemark::sql {

std::string row_hash(const Digests& digests, const Columns& columns) {
  Names parts;
  for (const Column& column : columns) {
    const Type& type = column.type;
    std::string text = digests.text(quote(column.name), type);
    if (!type.is_number() && !type.is_time()) text = fmt::format("length({0}) || ':' || {0}", text);
    parts.push_back(fmt::format("coalesce({}, '')", text));
  }
  return digests.hash(join(parts, " || '|' || "));
}

std::string checksum(const Digests& digests, const Columns& columns) {
  return fmt::format("CAST(sum({}) % {} AS BIGINT)", row_hash(digests, columns), 1LL << 60);
}

}  // namespace tidemark::sql
