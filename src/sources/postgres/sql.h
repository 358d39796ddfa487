#pragma once

#include "sources/source.h"

namespace tidemark::postgres {

const SourceSql& source_sql();

}  // namespace tidemark::postgres
