#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "base/time.h"

namespace tidemark::serve {

/// Runs this program again with `arguments`, gives it `input`, and hands each line of its output
/// to `hear`. The child is ended when this process is interrupted, or once `patience` has run out.
/// Returns how it ended, such as "signal 9".
std::string run_child(Names arguments, std::string_view input, std::optional<Duration> patience,
                      const std::function<void(std::string_view)>& hear);

/// In the child: it is not to outlive its parent, and hold the warehouse against the next one.
void end_with_parent();

}  // namespace tidemark::serve
