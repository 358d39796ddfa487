#include "cli/init.h"

#include <fmt/format.h>

#include "cli/console.h"
#include "project/json_schema.h"
#include "proposal/new_project.h"

namespace tidemark::cli {
namespace {

using proposal::Feed;

Report uses_in(const proposal::Star& star) {
  Report report{.columns = {"table", "rows", "becomes"}};
  for (const Feed& feed : star.feeds) {
    report.rows.push_back(
        {Cell::of(join(feed.files ? feed.files->patterns : Names{join(feed.path, ".")})),
         Cell::of(feed.rows), Cell::of(feed.use)});
  }
  return report;
}

void tell_of_secrets(const proposal::Star& star) {
  Names secrets;
  for (const Feed& feed : star.feeds) {
    if (!feed.is_loaded) continue;
    for (const std::string& column : feed.secrets) secrets.push_back(feed.name + "." + column);
  }
  if (!secrets.empty())
    complain(fmt::format("Left out as passwords or tokens: {}.", join(secrets)));
}

/// What a file leaves open can keep it from becoming a fact.
void tell_of_doubts(const proposal::Star& star) {
  for (const Feed& feed : star.feeds) {
    if (!feed.files) continue;
    for (const std::string& note : feed.notes) complain(fmt::format("{}: {}", feed.name, note));
  }
}

/// What the user might type next, a line each.
Names next_steps(const proposal::Proposal& proposal, const Arguments& arguments) {
  const std::string program =
      arguments.folder == "." ? "tidemark" : "tidemark -C " + arguments.folder.string();
  Names steps;
  if (!proposal.missing_variable.empty()) {
    steps.push_back(fmt::format("export {}='…'  # the URL as you gave it, with its password",
                                proposal.missing_variable));
  }
  steps.push_back(program + " run");
  if (!proposal.star.rollups.empty()) {
    steps.push_back(fmt::format("{} sql 'SELECT * FROM {} LIMIT 20'", program,
                                proposal.star.rollups.front().name));
  }
  return steps;
}

}  // namespace

ExitStatus init(const Arguments& arguments) {
  const std::string path = (arguments.folder / "tidemark.yml").lexically_normal();
  if (!arguments.url) {
    proposal::start_project(arguments.folder);
    complain(fmt::format("Wrote a starter to {}. Put in your own source and tables.", path));
    return kDone;
  }
  const proposal::Proposal proposal = [&] {
    Console console;
    return proposal::propose_project(*arguments.url, arguments.folder, console);
  }();
  print(arguments, uses_in(proposal.star));
  std::ignore = std::fflush(stdout);
  tell_of_secrets(proposal.star);
  tell_of_doubts(proposal.star);
  if (proposal.star.facts.empty())
    complain("No table looks like a record of events, so no fact is proposed.");
  complain(fmt::format("Wrote {}. Next:\n{}", path, join(next_steps(proposal, arguments), "\n")));
  return kDone;
}

ExitStatus schema(const Arguments& /*arguments*/) {
  fmt::print("{}", json_schema());
  return kDone;
}

}  // namespace tidemark::cli
