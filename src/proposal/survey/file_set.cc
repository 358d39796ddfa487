#include "proposal/survey/file_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "base/interrupt.h"
#include "proposal/survey/field_profile.h"
#include "proposal/vocabulary.h"

namespace tidemark::proposal {
namespace {

constexpr std::int64_t kMostReadRows = 1'000'000;

/// Whether half of a header's cells are numbers or times. Years can well be names.
bool looks_like_data(const Columns& header) {
  const auto is_value = [](const Column& cell) {
    return (parse_number<double>(cell.name) &&
            (cell.name.size() != 4 || cell.name.contains('.'))) ||
           parse_time(cell.name);
  };
  return !header.empty() && 2 * std::ranges::count_if(header, is_value) >= std::ssize(header);
}

/// A field that is named like the table's key.
struct KeyTrial {
  std::size_t field = 0;
  std::unordered_set<std::string> values;
  bool holds = true;
};

class FileSetSurvey {
 public:
  FileSetSurvey(Place& place, const std::string& name, Progress& progress)
      : place_(place), progress_(progress), table_{.path = {name}} {}

  Table survey(const Names& files) {
    first_ = input(files.front());
    layout_.header = !looks_like_data(open_reader(first_)->fields());
    while (true) {
      try {
        read(files);
        break;
      } catch (const NewField& field) {
        first_.expected.push_back(field.name);
      }
    }
    choose_types();
    choose_key();
    table_.files = {.layout = layout_, .has_rejects = rejected_ > 0};
    if (!layout_.header)
      table_.notes.emplace_back("Its first line looks like data. Name the fields.");
    if (table_.rows >= kMostReadRows)
      table_.notes.emplace_back("Its types and key are those of its first million rows.");
    if (rejected_ > 0) {
      table_.notes.push_back(fmt::format(
          "{} of its rows cannot be read. After a run, `tidemark rejects` says why.", rejected_));
    }
    return std::move(table_);
  }

 private:
  FileInput input(const std::string& file) {
    return {
        .name = file, .file = place_.fetch(file), .layout = &layout_, .expected = first_.expected};
  }

  void start() {
    const auto reader = open_reader(first_);
    fields_ = reader->fields();
    if (fields_.empty()) throw first_.error(0, "it is empty", {});
    std::erase_if(fields_, [](const Column& field) { return field.name == "_change"; });
    table_.key = reader->key();
    table_.key_is_declared = !table_.key.empty();
    table_.rows = rejected_ = 0;
    profiles_.clear();
    keys_.clear();
    const std::string noun = noun_of(table_.path.back());
    for (const Column& field : fields_) {
      if (names_own_key(field.name, noun)) keys_.push_back({.field = profiles_.size()});
      profiles_.emplace_back(first_, field.name);
    }
  }

  /// A later file may add fields, but no secret: `exclude` can name only what the first has.
  [[nodiscard]] bool is_like_first(const Columns& fields) const {
    const auto is_secret = [](const std::string& name) {
      return meaning_of({.name = name}, {}) == Meaning::Secret;
    };
    return without(names_of(fields_), names_of(fields)).empty() &&
           std::ranges::none_of(without(names_of(fields), names_of(fields_)), is_secret);
  }

  void read(const Names& files) {
    start();
    for (const std::string& file : files) {
      if (table_.rows >= kMostReadRows) return;
      const auto reader = open_reader(file == first_.name ? first_ : input(file));
      if (!is_like_first(reader->fields()))
        throw Error(Fault::Data, fmt::format("{} has other fields than {}", file, first_.name));
      Rejects rejects;
      const Stream rows = reader->read(fields_, {}, rejects);
      for (Batch batch; table_.rows < kMostReadRows && (batch = rows->next());) add(batch);
      rejected_ += rejects.count;
    }
  }

  void add(const Batch& batch) {
    throw_if_interrupted();
    const Rows rows = to_rows(batch, Zone{});
    for (const Row& row : rows) {
      for (const auto& [profile, cell] : std::views::zip(profiles_, row)) profile.add(cell.text);
      for (KeyTrial& key : keys_) {
        const std::string_view value = trim_blanks(row[key.field].text);
        key.holds = key.holds && !value.empty() && key.values.emplace(value).second;
      }
    }
    table_.rows += std::ssize(rows);
    progress_.rows_read(std::ssize(rows));
  }

  void choose_types() {
    if (FileName(first_.name).format != FileFormat::Parquet) declare_fields();
    for (const Column& field : fields_) {
      const auto declared = std::ranges::find(layout_.fields, field.name,
                                              [](const FieldSpec& spec) { return spec.name.text; });
      table_.columns.push_back(
          {.name = field.name,
           .type = declared == layout_.fields.end() ? field.type : declared->type});
    }
  }

  void declare_fields() {
    for (const FieldProfile& profile : profiles_) {
      FieldSpec spec = profile.spec();
      if (profile.is_ambiguous()) {
        table_.notes.push_back(fmt::format(
            R"({} may have the day or the month first. Say which: {{type: date, format: "%d/%m/%Y"}}.)",
            spec.name.text));
      } else if (profile.is_near_miss()) {
        table_.notes.push_back(
            fmt::format("{} stays text, since no type reads all of its values. Declare one, with "
                        "`null_if` or `format`, or convert it in a table.",
                        spec.name.text));
      }
      layout_.fields.push_back(std::move(spec));
    }
    // The name that a blank or repeated cell of the header is given cannot be declared.
    std::vector<FieldSpec> all = layout_.fields;
    if (can_open()) return;
    std::erase_if(all, [&](const FieldSpec& spec) {
      layout_.fields = {spec};
      return !can_open();
    });
    layout_.fields = all;
  }

  [[nodiscard]] bool can_open() const {
    try {
      return open_reader(first_) != nullptr;
    } catch (const Error& error) {
      if (error.fault() != Fault::Data) throw;
      return false;
    }
  }

  void choose_key() {
    if (keys_.empty() || table_.key_is_declared) return;
    const auto key = std::ranges::find_if(keys_, &KeyTrial::holds);
    if (key != keys_.end()) {
      table_.key = {fields_[key->field].name};
    } else {
      table_.notes.push_back(fmt::format(
          "{} repeats or is missing. If later files replace earlier rows, make it the `key`.",
          fields_[keys_.front().field].name));
    }
  }

  Place& place_;
  Progress& progress_;
  Table table_;
  FileLayout layout_;
  FileInput first_;
  Columns fields_;
  std::deque<FieldProfile> profiles_;
  std::vector<KeyTrial> keys_;
  std::int64_t rejected_ = 0;
};

}  // namespace

Table survey_file_set(Place& place, const Names& files, const std::string& name,
                      Progress& progress) {
  progress.step_began(name);
  return FileSetSurvey(place, name, progress).survey(files);
}

}  // namespace tidemark::proposal
