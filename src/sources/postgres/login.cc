#include "sources/postgres/login.h"

namespace tidemark::postgres {
namespace {

std::string remedy_for(std::string_view state) {
  if (state == "42501")
    return "Grant this role that right. To read, it needs SELECT without row security.";
  if (state.starts_with("42")) return "Mend the feed's `query` or `where`, or the source.";
  return "Mend that in the source or in the feed, and run again.";
}

}  // namespace

Login login_to(const SourceSpec& spec, bool writes) {
  return {.url = spec.location,
          .title = "source " + spec.name.text,
          .zone = spec.zone,
          .writes = writes,
          .remedy = remedy_for};
}

}  // namespace tidemark::postgres
