#include "serve/edit_watch.h"

#include <utility>

#include "project/automation.h"

namespace tidemark::serve {

using namespace std::chrono_literals;

std::shared_ptr<const Edition> read_edition(std::string text, const std::filesystem::path& folder) {
  auto edition = std::make_shared<const Edition>(std::move(text), folder);
  if (const auto& unset = edition->project.automation->unset) throw Error(*unset);
  return edition;
}

EditWatch::EditWatch(const Edition& in_use)
    : folder_(in_use.project.folder), judged_(in_use.text) {}

std::shared_ptr<const Edition> EditWatch::poll(Instant now) {
  // If the file cannot be read, whatever text comes back will be news.
  auto judged = std::exchange(judged_, std::nullopt);
  const std::string text = read_project_file(folder_);
  judged_ = std::move(judged);
  // A text counts once it has been seen twice, as an editor may be halfway through writing it.
  if (text != std::exchange(seen_, text)) return nullptr;
  if (text == std::exchange(judged_, text) && now < judge_again_at_) return nullptr;

  judge_again_at_ = kEnd;
  auto edition = read_edition(text, folder_);
  Progress silent;
  for (const Failure& failure :
       send({.task = Errand::Task::Check}, *edition, silent, 20s).failures) {
    if (failure.fault != Fault::Usage) continue;
    judge_again_at_ = now + 1min;  // The source may yet get the column that the edit names.
    throw Error(failure.fault, failure.message);
  }
  return edition;
}

}  // namespace tidemark::serve
