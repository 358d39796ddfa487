#pragma once

#include "postgres/connection.h"
#include "project/project.h"

namespace tidemark::postgres {

Login login_to(const SourceSpec& spec, bool writes = false);

}  // namespace tidemark::postgres
