// Values as PostgreSQL's output functions write them, under the settings of a Connection.
#pragma once

#include "sources/recorder.h"

namespace tidemark::postgres {

const Spelling& spelling();

/// Appends the fields of a row such as `(1,"a b",)`, or the elements of a flat array.
void split_fields(std::string_view text, Image& fields);

}  // namespace tidemark::postgres
