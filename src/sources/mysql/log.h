#pragma once

#include "sources/mysql/connection.h"
#include "sources/recorder.h"

namespace tidemark::mysql {

/// The row binlog. `connection` is the source's own.
std::unique_ptr<Recorder> record_by_log(Connection& connection, const SourceSpec& spec);

}  // namespace tidemark::mysql
