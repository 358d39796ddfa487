// Completion in shells. Their scripts only ask the program, so they never fall behind it.
#pragma once

#include <string_view>

#include "cli/actions.h"

namespace CLI {
class App;
}

namespace tidemark::cli {

/// The first argument with which the scripts call the program. The words typed so far follow.
inline constexpr std::string_view kCompleteCommand = "__complete";

Names shells();
/// Prints the script for the one of shells() that is the subject.
ExitStatus completion(const Arguments& arguments);

/// Prints what the last of `words` could become, a line each. With none, the shell offers files.
ExitStatus complete(const CLI::App& program, const Names& words);

}  // namespace tidemark::cli
