// The only place where names and values become SQL text.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"
#include "base/time.h"

namespace tidemark::sql {

std::string quote(std::string_view identifier);
std::string literal(std::string_view text);
std::string literal(Instant instant);
std::string literal(WallTime time);

/// A user's expression or query in parentheses, safe from a closing comment or semicolon.
std::string enclosed(std::string_view users_sql);

// These fill `pattern` once for each name, with `{0}` standing for the quoted name.

/// `a, b`
std::string list(const Names& names, std::string_view pattern = "{0}");
/// `a, b, `: for names that may be none and are followed by more.
std::string leading(const Names& names, std::string_view pattern = "{0}");
/// `(a AND b)`, true for no names.
std::string all(const Names& names, std::string_view pattern);
/// `(a OR b)`, false for no names.
std::string any(const Names& names, std::string_view pattern);

/// Rows `left` and `right` have equal values in these columns, none of them NULL.
std::string equal(const Names& names, std::string_view left, std::string_view right);
/// Like equal(), but NULL equals NULL.
std::string alike(const Names& names, std::string_view left, std::string_view right);

}  // namespace tidemark::sql
