#pragma once

#include <cstdint>

#include "model/work.h"

namespace tidemark {

/// Takes the step at work back to where it stood before `run`, when it had the state `before`.
/// Its columns stay as they are now. Whatever is computed is only told to compute again.
void rewind(Work& work, std::int64_t run, const State& before);

}  // namespace tidemark
