// SQLite lets any column hold any value. This is where values meet their column's type.
#pragma once

#include <sqlite3.h>

#include <optional>
#include <string_view>

#include "base/time.h"
#include "rows/batch_builder.h"

namespace tidemark::sqlite {

/// What a declaration such as `NUMERIC(10,2)` promises. Nothing if it is empty or unknown.
std::optional<Type> declared_type(std::string_view declaration);

/// Reads ISO text, Unix seconds and Julian days. The last two are in UTC.
std::optional<WrittenTime> time_of(sqlite3_value* value);

/// Appends `value` as the type of `column`, or throws a Misfit. `zone` is the column's.
void append_value(sqlite3_value* value, const Column& column, const Zone& zone,
                  arrow::ArrayBuilder& out);

}  // namespace tidemark::sqlite
