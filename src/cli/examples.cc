#include "cli/examples.h"

#include <fmt/format.h>

#include <array>

namespace tidemark::cli {
namespace {

struct Example {
  std::string_view command;
  std::string_view arguments;
  std::string_view purpose;
};

// NOLINTBEGIN(modernize-use-designated-initializers): it reads better as a table.
constexpr auto kExamples = std::to_array<Example>({
    {"", "init postgresql://etl@db/shop", "Propose a star for a database."},
    {"", "run", "Load it, now and whenever you like."},
    {"", "run --help", "Each command has options and examples of its own."},
    {"init", "postgresql://etl@db/shop", "Propose a star from the catalogue."},
    {"init", "'mysql://etl:${PASSWORD}@db/shop'", "Take the password from the environment."},
    {"init", "exports/", "Propose feeds and types for a folder of files."},
    {"init", "", "Write a starter to fill in."},
    {"run", "", "Load everything."},
    {"run", "sale_fact", "Load one fact, and all that it needs."},
    {"run", "sale --from 2025-03-01 --to 2025-03-08", "Read a week again."},
    {"plan", "", "Count what would change."},
    {"plan", "customer_dim --rows", "Name the rows."},
    {"check", "", "Find mistakes, and what will be slow."},
    {"status", "--format json", "For a monitor."},
    {"sql", "'SELECT * FROM sale_by_month'", "Show a rollup."},
    {"sql", "'SELECT * FROM customer_dim' --format csv", "For a spreadsheet."},
    {"history", "customer_dim 7", "What became of customer 7."},
    {"rejects", "", "List them all."},
    {"rejects", "stock --raw", "Print a file of the rows to correct."},
    {"verify", "", "Exit with status 3 if anything differs."},
    {"rebuild", "customer_dim", "Recompute it, and all that depends on it."},
    {"undo", "12", "Take back run 12 and all later ones."},
    {"forget", "customer 7", "Erase the personal columns of customer 7."},
    {"drop", "old_fact", "After its entry was removed from the project."},
    {"setup", "", "Print the SQL for an administrator."},
    {"setup", "--apply", "Run it yourself."},
    {"teardown", "--apply", "Remove the triggers and slots."},
    {"pause", "sale", "Leave a source alone while it is being mended."},
    {"resume", "sale", "The next run catches up."},
    {"jobs", "--next 3", "Show three runs of each job."},
    {"serve", "--listen 127.0.0.1:8080",
     "Run until stopped. The token is $TIDEMARK_TOKEN, or else in .tidemark/token."},
    {"schema", "> .tidemark.schema.json", "Renew the copy that init wrote."},
    {"completion", "bash", "In ~/.bashrc: source <(tidemark completion bash)"},
    {"completion", "zsh", "In ~/.zshrc, after compinit: source <(tidemark completion zsh)"},
    {"completion", "fish", "In config.fish: tidemark completion fish | source"},
});
// NOLINTEND(modernize-use-designated-initializers)

}  // namespace

std::string examples_of(std::string_view command) {
  std::string text;
  for (const auto& [name, arguments, purpose] : kExamples) {
    if (name != command) continue;
    text += fmt::format("\n  tidemark {}{}{}\n      {}", name,
                        name.empty() || arguments.empty() ? "" : " ", arguments, purpose);
  }
  return text.empty() ? text : "EXAMPLES:" + text;
}

}  // namespace tidemark::cli
