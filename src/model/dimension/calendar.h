#pragma once

#include <string>

#include "model/work.h"

namespace tidemark {

/// The surrogate key, yyyymmdd, of the day on which a value of `time` falls; 0 if there is none.
std::string calendar_key(const Work& work, const Column& time);

}  // namespace tidemark
