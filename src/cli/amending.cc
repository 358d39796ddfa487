#include <fmt/format.h>

#include <iostream>

#include "cli/actions.h"
#include "cli/console.h"
#include "engine/amendments.h"

namespace tidemark::cli {
namespace {

Consent consent_for(const Arguments& arguments) {
  return [&](const Report& losses, const std::string& question) {
    print(arguments, losses);
    if (arguments.yes) return true;
    std::cerr << question << " [y/N] " << std::flush;
    std::string answer;
    std::getline(std::cin, answer);
    return contains({"y", "yes"}, trim(answer));
  };
}

ExitStatus status_of(const std::optional<Outcomes>& outcomes) {
  if (!outcomes) complain("\nNothing was changed. Answer yes, or add --yes.");
  return outcomes && !any_failed(*outcomes) ? kDone : kFailed;
}

}  // namespace

ExitStatus undo(const Project& project, const Arguments& arguments) {
  const auto run = parse_number<std::int32_t>(arguments.subject);
  if (!run) {
    throw Error(Fault::Usage, fmt::format("'{}' is not the number of a run", arguments.subject),
                "See the runs with: tidemark sql \"SELECT * FROM tidemark.runs\"");
  }
  return status_of(tidemark::undo(project, *run, consent_for(arguments), *arguments.progress));
}

ExitStatus forget(const Project& project, const Arguments& arguments) {
  return status_of(tidemark::forget(project, arguments.subject, arguments.key,
                                    consent_for(arguments), *arguments.progress));
}

ExitStatus drop(const Project& project, const Arguments& arguments) {
  return status_of(
      tidemark::drop(project, arguments.subject, consent_for(arguments), *arguments.progress));
}

}  // namespace tidemark::cli
