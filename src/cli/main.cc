#include <CLI/CLI.hpp>
#include <csignal>

#include "base/interrupt.h"
#include "cli/actions.h"
#include "cli/completion.h"
#include "cli/console.h"
#include "cli/examples.h"
#include "cli/init.h"
#include "cli/surroundings.h"
#include "files/places/bucket.h"
#include "serve/errand.h"

namespace tidemark::cli {
namespace {

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "tidemark " TIDEMARK_VERSION);
    app_.add_option("-C", arguments_.folder, "The project's folder")->type_name("DIR");
    app_.add_option("--format", format_, "How rows are printed")->check(CLI::IsMember(formats_));
    app_.fallthrough();
    app_.require_subcommand(0, 1);
    app_.allow_extras();
    app_.footer(examples_of(""))->get_formatter()->enable_footer_formatting(false);

    bare_command("init", "Write a project; given a source, propose its star", init)
        .add_option("URL", arguments_.url, "A database, or a folder of files");
    add_loading_options(command("run", "Bring the warehouse up to date", run));
    CLI::App& planning = command("plan", "Show what run would add, change and delete", plan);
    add_loading_options(planning);
    planning.add_flag("--rows", arguments_.request.list_differences,
                      "Name the rows, instead of counting them");
    command("check", "Check the project against the sources", check);
    command("status", "Show where each step stands", status);
    command("sql", "Query the warehouse, read-only", sql)
        .add_option("QUERY", arguments_.subject)
        ->required();
    CLI::App& versions =
        command("history", "Show a member's versions, and what changed between them", history);
    versions.add_option("NAME", arguments_.subject, "A dimension, feed or table")->required();
    versions.add_option("KEY", arguments_.key, "A value for each column of its key")->required();
    CLI::App& rejected = command("rejects", "List rejected rows with their reasons", rejects);
    rejected.add_option("NAME", arguments_.subject, "A feed or table; by default all");
    auto* raw = rejected.add_flag("--raw", arguments_.raw,
                                  "Print them as a file, to correct and deliver again");
    rejected.add_option("--file", arguments_.file, "Only those of this file")->needs(raw);
    add_steps_and_time(command(
        "verify", "Compare feeds with their sources, and the rest with a recomputation", verify));
    add_steps_and_time(command("rebuild", "Recompute from the captured history", rebuild));
    add_amending_commands();
    command("setup", "Print the SQL that lets sources record their changes", setup)
        .add_flag("--apply", arguments_.apply, "Run it too");
    command("teardown", "Print the SQL that takes away what setup made", teardown)
        .add_flag("--apply", arguments_.apply, "Run it too");
    command("pause", "Skip a step or a job until it is resumed", pause)
        .add_option("NAME", arguments_.request.names)
        ->required();
    command("resume", "Let a paused step or job catch up", resume)
        .add_option("NAME", arguments_.request.names)
        ->required();
    add_unattended_commands();
    bare_command("schema", "Print the JSON Schema of the project file, for editors", schema);
    bare_command("completion", "Print a shell's script for the Tab key", completion)
        .add_option("SHELL", arguments_.subject)
        ->required()
        ->check(CLI::IsMember(shells()));
  }

  int execute(int argc, char** argv) {
    if (argc > 1 && argv[1] == kCompleteCommand) return complete(app_, {argv + 2, argv + argc});
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) throw Error(Fault::Usage, error.what(), "See --help.");
      app_.exit(error);
      return kDone;
    }
    if (errand_->parsed()) {
      serve::run_errand(arguments_.folder);
      return kDone;
    }
    if (const Names extras = app_.remaining(); !extras.empty()) {
      if (action_ == nullptr)
        std::ignore = Word{.text = extras.front()}.among(commands_, "command");
      throw Error(Fault::Usage, "unexpected argument '" + extras.front() + "'",
                  "Put quotes around a query, or a value with spaces. See --help.");
    }
    if (action_ == nullptr) {
      std::cerr << app_.help();
      return kWrongUsage;
    }
    arguments_.format = static_cast<Format>(Word{.text = format_}.among(formats_, "format"));
    return action_(arguments_);
  }

 private:
  using BareAction = std::function<ExitStatus(Arguments&)>;

  /// One that needs no project.
  CLI::App& bare_command(const std::string& name, const std::string& description,
                         const BareAction& action) {
    commands_.push_back(name);
    return *app_.add_subcommand(name, description)
                ->allow_extras(false)
                ->footer(examples_of(name))
                ->callback([this, action] { action_ = action; });
  }

  CLI::App& command(const std::string& name, const std::string& description, Action action) {
    return bare_command(name, description, [action](Arguments& arguments) {
      Console console;
      arguments.progress = &console;
      return action(load_project(arguments.folder), arguments);
    });
  }

  void add_unattended_commands() {
    CLI::App& coming = command("jobs", "Show when each job runs next", jobs);
    coming.add_option("--next", arguments_.count, "How many runs of each job")
        ->check(CLI::Range(1, 100'000))
        ->capture_default_str();
    coming.add_option("--now", arguments_.now, "Count from this time")->type_name("TIME");
    CLI::App& serving =
        command("serve", "Run the jobs, take pushed rows, show a web page", run_server);
    serving.add_option("--listen", arguments_.serving.listen, "Where to listen")
        ->type_name("HOST:PORT")
        ->capture_default_str();
    serving.add_option("--host", arguments_.serving.hosts, "A name by which the server is reached")
        ->type_name("NAME");
    // The server's children are given their project, and must not read the file.
    errand_ = app_.add_subcommand(std::string(serve::kErrandCommand))->group("");
  }

  void add_amending_commands() {
    const auto asking = [&](const char* name, const char* description, Action action,
                            const char* subject) -> CLI::App& {
      CLI::App& added = command(name, description, action);
      added.add_option(subject, arguments_.subject)->required();
      added.add_flag("--yes", arguments_.yes, "Do not ask");
      return added;
    };
    asking("undo", "Take back a run and all later ones", undo, "RUN");
    asking("forget", "Erase the personal columns of a row, everywhere and for good", forget, "FEED")
        .add_option("KEY", arguments_.key, "A value for each column of its key")
        ->required();
    asking("drop", "Remove a step that the project no longer has", drop, "NAME");
  }

  void add_steps_and_time(CLI::App& command) {
    command.add_option("NAME", arguments_.request.names, "Steps or jobs; by default all steps");
    command.add_option("--now", arguments_.now, "The run time, instead of the clock's")
        ->type_name("TIME");
  }

  void add_loading_options(CLI::App& command) {
    add_steps_and_time(command);
    Request& request = arguments_.request;
    auto* full = command.add_flag("--full", request.capture.full,
                                  "Compare every row of each feed with its source");
    command.add_option("--from", request.capture.from, "Read the watermark range from here again")
        ->type_name("MARK")
        ->excludes(full);
    command.add_option("--to", request.capture.to, "…up to, but not including, here")
        ->type_name("MARK")
        ->excludes(full);
    command.add_flag("--allow-deletes", request.allow_deletes,
                     "Let a feed lose most or all of its rows");
  }

  CLI::App app_{"Keeps a dimensional warehouse in step with operational databases and files.",
                "tidemark"};
  Names formats_{"table", "csv", "json"};
  std::string format_ = "table";
  Names commands_;
  Arguments arguments_;
  BareAction action_;
  CLI::App* errand_ = nullptr;
};

int report(const Error& error) {
  complain(std::string("tidemark: ") + error.what());
  if (error.fault() == Fault::Interrupted) return kInterruptedStatus;
  return error.fault() == Fault::Usage ? kWrongUsage : kFailed;
}

}  // namespace
}  // namespace tidemark::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if stderr is gone.
  using namespace tidemark;
  // A file-size limit should fail a write, as a full disk does, and not end the process.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  watch_for_interrupts();
  int status = cli::kFailed;
  try {
    cli::point_libraries_at_their_files();
    status = cli::CommandLine().execute(argc, argv);
  } catch (const Error& error) {
    status = cli::report(error);
  } catch (const std::exception& error) {
    status = cli::report(Error(Fault::Warehouse, error.what()));
  }
  finish_with_buckets();
  return status;
}
