#pragma once

#include "postgres/connection.h"
#include "sources/recorder.h"

namespace tidemark::postgres {

/// Logical replication, through a publication and a slot that are both named `subscriber`.
/// `connection` is the source's own.
std::unique_ptr<Recorder> record_by_log(Source& source, Connection& connection,
                                        const SourceSpec& spec, const std::string& subscriber);

}  // namespace tidemark::postgres
