#include "proposal/new_project.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "project/json_schema.h"
#include "proposal/project_text.h"
#include "proposal/survey/database.h"
#include "proposal/survey/folder.h"

namespace tidemark::proposal {
namespace {

namespace fs = std::filesystem;

fs::path vacant_path(const fs::path& folder) {
  fs::path path = folder / "tidemark.yml";
  if (!fs::exists(fs::symlink_status(path))) return path;
  throw Error(Fault::Usage, fmt::format("{} exists, and is left as it is", path.string()),
              "Move it away, or name another folder with -C.");
}

void write_new(const fs::path& path, std::string_view text) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  std::ofstream file(path, std::ios::binary | std::ios::noreplace);
  const bool is_ours = file.is_open();
  if (file << text << std::flush) return;
  const std::string reason = std::strerror(errno);
  if (is_ours) fs::remove(path, ignored);
  throw Error(Fault::Usage, fmt::format("cannot write {}: {}", path.string(), reason),
              "Name another folder with -C.");
}

/// The schema's name has a leading dot, so that no feed's pattern takes it for data.
void write_project(const fs::path& path, std::string_view text) {
  constexpr std::string_view kSchemaFile = ".tidemark.schema.json";
  write_new(path, fmt::format("# yaml-language-server: $schema=./{}\n{}", kSchemaFile, text));
  std::error_code ignored;
  fs::remove(path.parent_path() / kSchemaFile, ignored);
  write_new(path.parent_path() / kSchemaFile, json_schema());
}

Schema survey(const SourceSpec& source, Progress& progress) {
  Schema schema = source.holds_files() ? survey_folder(*open_place(source), progress)
                                       : survey_database(*connect(source), source.name, progress);
  if (!schema.empty()) return schema;
  throw source.holds_files()
      ? Error(Fault::Source, "there are no data files in that folder",
              "Name one that has .csv, .tsv, .dat, .json, .jsonl, .parquet, .xml or .xlsx files.")
      : Error(Fault::Source, fmt::format("source {} shows no tables", source.name.text),
              "Check that the URL names the database, and that its user may SELECT. For views, "
              "begin with `tidemark init` alone.");
}

}  // namespace

Proposal propose_project(const std::string& url, const fs::path& folder, Progress& progress) {
  const fs::path path = vacant_path(folder);
  const Address address(url, folder);
  Star star = choose_star(survey(address.source, progress));
  if (std::ranges::none_of(star.feeds, &Feed::is_loaded)) {
    const Feed& first = star.feeds.front();
    throw Error(Fault::Source,
                fmt::format("nothing there can be loaded; {} is {}", first.name, first.use),
                address.source.holds_files()
                    ? "Mend the file, or save it as UTF-8. Or begin with `tidemark init` alone."
                    : "Mend that, or begin with `tidemark init` alone.");
  }
  write_project(path, project_text(star, address));
  return {.star = std::move(star), .missing_variable = address.missing_variable};
}

void start_project(const fs::path& folder) { write_project(vacant_path(folder), starter_text()); }

}  // namespace tidemark::proposal
