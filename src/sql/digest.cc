#include "sql/digest.h"

#include <fmt/format.h>

#include "sql/sql.h"

namespace tidemark::sql {

std::string Digests::name(const std::string& column) const { return quote(column); }

std::string Digests::counted(const std::string& text) const {
  return fmt::format("length({0}) || ':' || {0}", text);
}

std::string Digests::joined(const Names& texts) const {
  return fmt::format("coalesce({}, '')", join(texts, ", '') || '|' || coalesce("));
}

std::string Digests::remainder(const std::string& value, std::int64_t by) const {
  return fmt::format("CAST({} % {} AS BIGINT)", value, by);
}

std::string Digests::total(const std::string& value) const { return fmt::format("sum({})", value); }

std::string row_hash(const Digests& digests, const Columns& columns) {
  Names parts;
  for (const auto& [name, type, zone] : columns) {
    const std::string text = digests.text(digests.name(name), type);
    parts.push_back(type.is_number() || type.is_time() ? text : digests.counted(text));
  }
  return digests.hash(digests.joined(parts));
}

std::string checksum(const Digests& digests, const Columns& columns) {
  return digests.remainder(digests.total(row_hash(digests, columns)), 1LL << 60);
}

}  // namespace tidemark::sql
