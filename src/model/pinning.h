// A join on a key and a span of time tries every span of the key for every row. Where keys have
// very many spans, sorting finds each row's own far sooner.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/work.h"

namespace tidemark {

struct SpanJoin {
  Names key;
  std::string asks;  ///< Has the key and an instant, `__at`.
  std::int64_t most_asks = 0;
  std::string spans;  ///< Has the key, `from` and `to`. Those of one key do not overlap.
  std::string from;
  std::string to;
};

/// The spans, once for each key and instant that is asked for, with that instant as `__at`.
/// Nothing where the plain join is the cheaper way.
std::optional<std::string> pinned_spans(Work& work, const SpanJoin& join);

}  // namespace tidemark
