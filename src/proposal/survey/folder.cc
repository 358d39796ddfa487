#include "proposal/survey/folder.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "proposal/phrase.h"
#include "proposal/survey/file_set.h"

namespace tidemark::proposal {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool holds_data(const std::string& file) {
  const FileName name(file);
  return name.format != FileFormat::Csv || Phrase(name.extension).has("csv tsv psv dat");
}

Names data_files(Place& place) {
  Names files;
  for (const std::string& entry : match_names(place, "*")) {
    if (place.status(entry)) {
      files.push_back(entry);
      continue;
    }
    for (const std::string& name : place.list(entry + "/")) {
      const std::string path = fmt::format("{}/{}", entry, name);
      if (!name.starts_with('.') && holds_data(name) && place.status(path)) files.push_back(path);
    }
  }
  std::erase_if(files, std::not_fn(holds_data));
  std::ranges::sort(files);
  return files;
}

/// A pattern for this text alone.
std::string exactly(std::string_view text) {
  std::string pattern;
  for (const char letter : text) {
    if (std::string_view("*?[\\").contains(letter)) pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

/// Files whose names differ only in numbers and dates.
struct Series {
  /// `sales_[0-9]*.csv` and `sales`, for `sales_2025-03-01.csv`.
  explicit Series(const std::string& file) {
    const FileName parts(file);
    for (std::string_view rest = parts.stem; !rest.empty();) {
      const std::string_view words = rest.substr(0, rest.find_first_of(kDigits));
      pattern += exactly(words);
      name.append(words).append(" ");
      rest.remove_prefix(words.size());
      if (rest.empty()) break;
      pattern += "[0-9]*";
      const std::size_t end = rest.find_first_not_of("0123456789-_.T");
      rest.remove_prefix(rest.find_last_of(kDigits, end) + 1);
    }
    pattern += exactly(parts.extension);
    name = Phrase(name).snake();
  }

  std::string pattern;
  std::string name;
  Names files;
};

Names patterns_for(const Series& series, const Names& all) {
  const auto matches = [&](const std::string& file) {
    return fnmatch(series.pattern.c_str(), file.c_str(), FNM_PATHNAME) == 0;
  };
  if (std::ranges::count_if(all, matches) == std::ssize(series.files)) return {series.pattern};
  Names patterns;
  for (const std::string& file : series.files) patterns.push_back(exactly(file));
  return patterns;
}

void add_series(Place& place, const Series& series, const Names& all, Schema& schema,
                Progress& progress) {
  Table table;
  try {
    table = survey_file_set(place, series.files, series.name, progress);
  } catch (const Error& error) {
    if (error.fault() == Fault::Interrupted || error.fault() == Fault::Outage) throw;
    if (series.files.size() > 1) {
      for (const std::string& file : series.files) {
        Series single = series;
        single.name = FileName(file).stem;
        single.files = {file};
        add_series(place, single, all, schema, progress);
      }
      return;
    }
    table = {.path = {series.name}, .obstacle = join(split(error.what(), '\n'), ". ")};
  }
  FileSet files = table.files.value_or(FileSet{});
  files.patterns = patterns_for(series, all);
  table.files = std::move(files);
  schema.push_back(std::move(table));
}

}  // namespace

Schema survey_folder(Place& place, Progress& progress) {
  const Names files = data_files(place);
  std::map<std::string, Series> by_pattern;
  for (const std::string& file : files) {
    const Series series(file);
    by_pattern.emplace(series.pattern, series).first->second.files.push_back(file);
  }
  Schema schema;
  for (const auto& [pattern, series] : by_pattern)
    add_series(place, series, files, schema, progress);
  return schema;
}

}  // namespace tidemark::proposal
