#pragma once

#include <string>

#include "rows/cells.h"

namespace tidemark {

/// A query for a few keys of `rows` that are NULL or not unique, each followed by its count.
std::string bad_keys(const std::string& rows, const Names& key);
/// Fails if that query found any.
void refuse_bad_keys(
    const Rows& found, const Names& key,
    const std::string& remedy = "Mend those rows, or choose another `key`. Nothing was loaded.");

}  // namespace tidemark
