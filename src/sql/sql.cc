#include "sql/sql.h"

#include <fmt/format.h>

namespace tidemark::sql {
namespace {

std::string repeat(const Names& names, std::string_view pattern, std::string_view separator) {
  Names parts;
  for (const std::string& name : names) {
    parts.push_back(fmt::format(fmt::runtime(pattern), quote(name)));
  }
  return join(parts, separator);
}

}  // namespace

std::string quote(std::string_view identifier) { return delimited(identifier, '"'); }
std::string literal(std::string_view text) { return delimited(text, '\''); }

std::string literal(Instant instant) {
  return "TIMESTAMP WITH TIME ZONE " + literal(format_time(instant, Zone{}, ' '));
}

std::string literal(WallTime time) { return "TIMESTAMP " + literal(format_time(time, ' ')); }

std::string enclosed(std::string_view users_sql) {
  const auto text = users_sql.substr(0, users_sql.find_last_not_of("; \t\r\n") + 1);
  return fmt::format("({}{})", text, text.contains("--") ? "\n" : "");
}

std::string list(const Names& names, std::string_view pattern) {
  return repeat(names, pattern, ", ");
}

std::string leading(const Names& names, std::string_view pattern) {
  return names.empty() ? "" : list(names, pattern) + ", ";
}

std::string all(const Names& names, std::string_view pattern) {
  return names.empty() ? "TRUE" : "(" + repeat(names, pattern, " AND ") + ")";
}

std::string any(const Names& names, std::string_view pattern) {
  return names.empty() ? "FALSE" : "(" + repeat(names, pattern, " OR ") + ")";
}

std::string equal(const Names& names, std::string_view left, std::string_view right) {
  return all(names, fmt::format("{}.{{0}} = {}.{{0}}", left, right));
}

std::string alike(const Names& names, std::string_view left, std::string_view right) {
  return all(names, fmt::format("{}.{{0}} IS NOT DISTINCT FROM {}.{{0}}", left, right));
}

}  // namespace tidemark::sql
