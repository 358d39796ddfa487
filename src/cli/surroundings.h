#pragma once

namespace tidemark::cli {

/// Libraries look for their files where they were built, which an unpacked archive is not. This
/// sets the variables that tell them better, unless the user has. Call it before any thread starts.
void point_libraries_at_their_files();

}  // namespace tidemark::cli
