#include "cli/completion.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <array>
#include <ranges>
#include <set>
#include <span>

namespace tidemark::cli {
namespace {

constexpr std::array<std::string_view, 3> kScripts{
    R"sh(_tidemark() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    printf -v word %q "$word"
    COMPREPLY+=("$word")
  done < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _tidemark tidemark)sh",
    R"sh(_tidemark() {
  local -a found
  found=(${(f)"$("$words[1]" __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (($#found)); then compadd -a found; else _files; fi
}
compdef _tidemark tidemark)sh",
    R"sh(function __tidemark_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    $words[1] __complete $words[2..-1] "$word" 2>/dev/null | string match -r '.+'
    or __fish_complete_path "$word"
end
complete -c tidemark -f -a '(__tidemark_complete)')sh"};

/// An option's values, if its help lists them as in `{table,csv,json}`.
Names choices_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const std::size_t open = type.find('{');
  if (open == std::string::npos) return {};
  return split(type.substr(open + 1, type.find('}') - open - 1), ',');
}

Names step_names(const std::string& folder) {
  Names names;
  try {
    for (const Step& step : load_project(folder).steps) names.push_back(step.name.text);
  } catch (const Error&) {
    return {};  // The next command will say what is wrong.
  }
  return names;
}

/// A command line up to the word that is being typed.
class Line {
 public:
  Line(const CLI::App& program, std::span<const std::string> words)
      : program_(program), command_(&program) {
    for (const std::string& word : words) read(word);
  }

  [[nodiscard]] Names candidates(const std::string& start) const {
    if (awaited_ != nullptr) return choices_of(*awaited_);
    if (start.starts_with('-')) return options_of(*command_) + options_of(program_);
    if (command_ == &program_) return commands();
    const auto positionals = command_->get_options(std::mem_fn(&CLI::Option::get_positional));
    if (positionals.empty()) return {};
    const CLI::Option& next = *positionals[std::min(positionals_, positionals.size() - 1)];
    return contains({"NAME", "FEED"}, next.get_name()) ? step_names(folder_) : choices_of(next);
  }

 private:
  void read(const std::string& word) {
    if (const CLI::Option* option = std::exchange(awaited_, nullptr)) {
      if (option->check_name("-C")) folder_ = word;
    } else if (word.starts_with('-')) {
      option = command_->get_option_no_throw(word);
      if (option == nullptr) option = program_.get_option_no_throw(word);
      if (option != nullptr && option->get_items_expected_max() > 0) awaited_ = option;
    } else if (command_ != &program_) {
      ++positionals_;
    } else if (const CLI::App* named = program_.get_subcommand_no_throw(word)) {
      command_ = named;
    }
  }

  [[nodiscard]] Names commands() const {
    Names names;
    for (const CLI::App* command : program_.get_subcommands({})) {
      if (!command->get_group().empty()) names.push_back(command->get_name());
    }
    return names;
  }

  static Names options_of(const CLI::App& command) {
    Names names;
    for (const CLI::Option* option : command.get_options()) {
      if (!option->get_positional()) names.push_back(option->get_name());
    }
    return names;
  }

  const CLI::App& program_;
  const CLI::App* command_;
  const CLI::Option* awaited_ = nullptr;  // The option whose value comes next.
  std::size_t positionals_ = 0;
  std::string folder_ = ".";
};

}  // namespace

ExitStatus completion(const Arguments& arguments) {
  fmt::println("{}", kScripts.at(Word{.text = arguments.subject}.among(shells(), "shell")));
  return kDone;
}

Names shells() { return {"bash", "zsh", "fish"}; }

ExitStatus complete(const CLI::App& program, const Names& words) {
  const std::string start = words.empty() ? "" : words.back();
  const Line line(program, std::span(words).first(words.empty() ? 0 : words.size() - 1));
  for (const std::string& word : line.candidates(start) | std::ranges::to<std::set>()) {
    if (word.starts_with(start)) fmt::println("{}", printable(word));
  }
  return kDone;
}

}  // namespace tidemark::cli
