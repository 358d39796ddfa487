#include "project/project.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <fstream>
#include <iterator>

#include "base/cores.h"
#include "project/automation.h"
#include "project/links.h"
#include "project/read_step.h"
#include "project/yaml.h"

namespace tidemark {
namespace {

std::int64_t read_memory(const Word& word) {
  const Names units{"MB", "GB", "TB", "MiB", "GiB", "TiB"};
  constexpr std::array kUnitBytes{1e6, 1e9, 1e12, 0x1p20, 0x1p30, 0x1p40};
  const std::string_view text = word.text;
  const std::size_t unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto count = parse_number<double>(text.substr(0, unit_start));
  const auto unit = find_name(units, trim(text.substr(unit_start)));
  const double bytes = count && unit ? *count * kUnitBytes.at(*unit) : 0;
  if (bytes >= 32e6 && bytes <= 1e15) return std::llround(bytes);
  throw word.error(fmt::format("'{}' is not a usable amount of memory", text),
                   "Write it like 500MB or 2GB, and allow at least 32MB.");
}

std::string read_capture_name(const Word& name) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyz0123456789";
  if (name.text.size() <= 24 && name.text.find_first_not_of(kAllowed) == std::string::npos)
    return name.text;
  throw name.error(fmt::format("'{}' cannot be a capture_name", name.text),
                   "Use up to 24 small letters and digits.");
}

SourceSpec read_source(const Yaml& entry, const Zone& zone, const std::filesystem::path& folder) {
  SourceSpec source{.name = entry.key(), .zone = zone};
  if (entry.is_mapping()) {
    entry.conform_to(Part::Source);
    const auto path = [&](std::string_view key) {
      const auto word = entry.word(key);
      return word ? (folder / word->text).string() : "";
    };
    source.known_hosts = path("known_hosts");
    source.private_key = path("private_key");
    source.ca_file = path("ca_file");
    source.zone = read_zone(entry, zone);
    if (const auto name = entry.word("capture_name"))
      source.capture_name = read_capture_name(*name);
  }
  const Yaml& written = entry.is_mapping() ? entry.need("url") : entry;
  Word url;
  try {
    url = written.word();
  } catch (const Error& error) {
    source.unset = error;
    return source;
  }
  locate(source, url, folder);
  return source;
}

WarehouseSpec read_warehouse(const Yaml& root, const std::filesystem::path& folder) {
  const Word file = root.word("warehouse").value_or(Word{.text = "warehouse.duckdb"});
  if (!file.text.contains("://")) return {.location = folder / file.text};
  if (file.text.starts_with("postgresql://") || file.text.starts_with("postgres://"))
    return {.system = WarehouseSpec::System::Postgres, .location = file.text};
  if (file.text.starts_with("trino://"))
    return {.system = WarehouseSpec::System::Trino, .location = file.text};
  throw file.error("the warehouse is of no known kind",
                   "Write the path of a DuckDB file, postgresql://USER@HOST/DATABASE or "
                   "trino://USER@HOST:PORT/CATALOG/SCHEMA.");
}

std::filesystem::path read_publish(const Word& file, const Project& project) {
  const auto place = [](const std::filesystem::path& path) {
    return weakly_canonical(absolute(path));
  };
  if (!file.text.contains("://") &&
      place(project.folder / file.text) != place(project.warehouse.location)) {
    return project.folder / file.text;
  }
  throw file.error("`publish` needs a file of its own", "Write a path, such as bi.duckdb.");
}

struct Section {
  std::string_view kind;
  Step (*read)(const Yaml&);
};

constexpr std::array kSections{Section{.kind = "feed", .read = read_feed},
                               Section{.kind = "table", .read = read_table},
                               Section{.kind = "dimension", .read = read_dimension},
                               Section{.kind = "fact", .read = read_fact},
                               Section{.kind = "rollup", .read = read_rollup},
                               Section{.kind = "export", .read = read_export}};

std::size_t read_parallel(const Yaml& root) {
  constexpr std::int64_t kMost = 64;
  constexpr std::size_t kMostByDefault = 8;
  const auto count = root.word("parallel");
  return count ? count->count(1, kMost) : std::min(cores(), kMostByDefault);
}

/// Judged by the words of its entry, while those are its `definition`. In doubt, it does.
bool queries_warehouse(const Step& step) {
  if (step.as<FeedSpec>() != nullptr) return false;  // Its query runs in its source.
  const std::string words = fold_case(step.definition);
  return step.as<SqlTableSpec>() != nullptr || words.contains("select") || words.contains("(from");
}

}  // namespace

Zone read_zone(const Yaml& owner, const Zone& fallback) {
  const auto name = owner.word("timezone");
  if (!name) return fallback;
  if (auto zone = Zone::named(name->text)) return *zone;
  Names known;
  for (const auto& zone : std::chrono::get_tzdb().zones) known.emplace_back(zone.name());
  const auto of_that_city = std::ranges::find_if(
      known, [&](const auto& zone) { return same_name(split(zone, '/').back(), name->text); });
  std::string remedy = "Write it like Europe/Berlin, America/New_York or UTC.";
  if (of_that_city != known.end()) remedy = fmt::format("Did you mean '{}'?", *of_that_city);
  if (name->text.contains('/')) remedy = suggest(name->text, known);
  throw name->error(fmt::format("unknown time zone '{}'", name->text), remedy);
}

const ChangeRules* Step::feed_rules() const {
  if (const auto* feed = as<FeedSpec>()) return &feed->rules;
  if (const auto* feed = as<FileFeedSpec>()) return &feed->rules;
  return nullptr;
}

const Step& Project::step(const Word& name) const {
  for (const Step& step : steps) {
    if (step.name.text == name.text) return step;
  }
  Names names;
  for (const Step& step : steps) names.push_back(step.name.text);
  return steps[name.among(names, "name")];
}

Project parse_project(std::string_view text, const std::filesystem::path& folder) {
  const Yaml root = Yaml::parse(text);
  root.conform_to(Part::Project);
  Project project{
      .folder = folder, .warehouse = read_warehouse(root, folder), .zone = read_zone(root, Zone{})};
  if (const auto file = root.word("publish")) project.publish = read_publish(*file, project);
  if (const auto memory = root.word("memory")) project.memory_bytes = read_memory(*memory);
  project.parallel = read_parallel(root);
  if (const Yaml* sources = root.find("sources")) {
    for (const Yaml& entry : sources->entries()) {
      project.sources.emplace(entry.key().text, read_source(entry, project.zone, folder));
    }
  }
  for (const auto& [kind, read] : kSections) {
    const Yaml* section = root.find(std::string(kind) + "s");
    if (section == nullptr) continue;
    for (const Yaml& entry : section->entries()) {
      Step& step = project.steps.emplace_back(read(entry));
      step.name = entry.key();
      step.kind = kind;
      step.queries_warehouse = queries_warehouse(step);
      step.definition = fingerprint(step.kind + project.zone.name() + step.definition);
    }
  }
  if (project.steps.empty()) {
    throw root.key().error("the project declares nothing to load", "Add `sources` and `feeds`.");
  }
  link_steps(project);
  project.automation = read_automation(root, project);
  return project;
}

std::string read_project_file(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / "tidemark.yml";
  std::ifstream file(path, std::ios::binary);
  if (!file || !std::filesystem::is_regular_file(path)) {
    throw Error(Fault::Usage, fmt::format("cannot read {}", path.string()),
                "Run tidemark in the project's folder, or name the folder with -C. To begin a "
                "project: tidemark init URL");
  }
  if (std::filesystem::file_size(path) > Yaml::kMaxBytes) {
    throw Error(Fault::Usage,
                fmt::format("{} is larger than {} MB", path.string(), Yaml::kMaxBytes >> 20),
                "Split it into several projects.");
  }
  return {std::istreambuf_iterator<char>(file), {}};
}

Project load_project(const std::filesystem::path& folder) {
  return parse_project(read_project_file(folder), folder);
}

}  // namespace tidemark
