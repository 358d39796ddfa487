#pragma once

#include "cli/actions.h"

namespace tidemark::cli {

ExitStatus init(const Arguments& arguments);
ExitStatus schema(const Arguments& arguments);

}  // namespace tidemark::cli
