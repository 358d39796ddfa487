#pragma once

#include "cli/actions.h"

namespace tidemark::cli {

ExitStatus init(const Arguments& arguments);

}  // namespace tidemark::cli
