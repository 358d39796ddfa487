#include "exports/clashes.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "project/graph.h"

namespace tidemark {
namespace {

namespace fs = std::filesystem;

/// Only for comparing. It may hold a password.
fs::path address(const SourceSpec& place, const std::string& name) {
  if (place.system == SourceSpec::System::Folder)
    return (fs::weakly_canonical(fs::absolute(place.location)) / name).lexically_normal();
  return (fs::path(place.location.substr(0, place.location.find('?'))) / name).lexically_normal();
}

bool loads(const FileFeedSpec& feed, const fs::path& file) {
  // Relative to the place, whose own name is no pattern.
  const fs::path root = address(feed.place, "");
  return std::ranges::any_of(feed.patterns, [&](const Word& pattern) {
    return fnmatch(address(feed.place, pattern.text).lexically_relative(root).c_str(),
                   file.lexically_relative(root).c_str(), FNM_PATHNAME | FNM_PERIOD) == 0;
  });
}

bool write_alike(const ExportSpec& one, const ExportSpec& other) {
  return one.changes_only == other.changes_only && (one.parts > 1) == (other.parts > 1) &&
         address(one.place, one.file) == address(other.place, other.file);
}

}  // namespace

void refuse_clashes(const Project& project, const Step& step, const Names& files) {
  const auto& spec = std::get<ExportSpec>(step.spec);
  if (spec.place.unset) return;
  const StepNames upstream = with_upstream(project, {step.name.text});
  for (const Step& other : project.steps) {
    const auto* rival = other.as<ExportSpec>();
    if (rival != nullptr && rival != &spec && !rival->place.unset && write_alike(spec, *rival)) {
      throw step.name.error(
          fmt::format("{} and {} both write {}", step.name.text, other.name.text, files.front()),
          "Give one of them another `to`.");
    }
    const auto* feed = other.as<FileFeedSpec>();
    if (feed == nullptr || feed->place.unset || !upstream.contains(other.name.text)) continue;
    for (const std::string& file : files) {
      if (!loads(*feed, address(spec.place, file))) continue;
      throw step.name.error(fmt::format("{} would write {}, which its own feed {} loads",
                                        step.name.text, file, other.name.text),
                            "Export to another folder, or narrow the feed's `files`.");
    }
  }
}

}  // namespace tidemark
