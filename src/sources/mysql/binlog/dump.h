#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sources/mysql/connection.h"

namespace tidemark::mysql {

/// The binlog's events from a place on, over a connection of its own. Each file's events come
/// after the event that starts it, even where the place lies beyond that.
class Dump {
 public:
  Dump(const SourceSpec& spec, const std::string& file, std::uint64_t offset);

  /// Valid until the next call. Empty once all that is written has been sent.
  std::string_view next();

 private:
  Connection connection_;
};

}  // namespace tidemark::mysql
