#include "serve/web/wording.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

namespace tidemark::serve {

using namespace std::chrono;

std::string count_text(std::int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string count_text(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

std::string length_text(Duration length) {
  if (length < 10s) return fmt::format("{:.2g} s", duration<double>(length).count());
  if (length < 2min) return fmt::format("{} s", length / 1s);
  if (length < 2h) return fmt::format("{} min", length / 1min);
  if (length < 48h) return fmt::format("{} h", length / 1h);
  return count_text(length / 24h, "day");
}

std::string distance_text(Instant time, Instant now) {
  const std::string length = length_text(ceil<seconds>(abs(time - now)));
  return time > now ? "in " + length : length + " ago";
}

std::string moment_text(Instant time, const Zone& zone) {
  const sys_seconds wall{floor<seconds>(zone.wall_time(time)).time_since_epoch()};
  const std::string text = fmt::format("{:%a %-d %b, %T}", wall);
  return text.ends_with(":00") ? text.substr(0, text.size() - 3) : text;
}

std::string shortened(std::string_view text, std::size_t most) {
  std::size_t characters = 0;
  std::size_t last = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((text[at] & 0xC0) == 0x80) continue;
    if (++characters == most) last = at;
    if (characters > most) return fmt::format("{}…", text.substr(0, last));
  }
  return std::string(text);
}

}  // namespace tidemark::serve
