// Queries, triggers and the binlog all spell a value as the server's text protocol does, except
// that a TIMESTAMP ends in `+00`, a float has all of its digits, and a BIT is a number.
#pragma once

#include "sources/recorder.h"

namespace tidemark::mysql {

const SourceSql& source_sql();
const Spelling& spelling();

}  // namespace tidemark::mysql
