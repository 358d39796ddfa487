#include <fmt/format.h>
#include <iconv.h>

#include <array>
#include <filesystem>

#include "project/read_step.h"

namespace tidemark {
namespace {

constexpr int kMostParts = 64;

bool read_flag(const Word& word) { return choose(Choice::Flag, word) < 2; }

Type read_type(const Word& word) {
  const std::string name = fold_case(word.text);
  if (name.starts_with("decimal") || name.starts_with("numeric")) {
    const std::size_t open = std::min(name.find('('), name.size() - 1);
    const Names sizes = split(name.substr(open + 1, name.find(')') - open - 1), ',');
    const int precision = sizes.empty() ? 0 : parse_number<int>(trim(sizes[0])).value_or(0);
    const int scale = sizes.size() == 2 ? parse_number<int>(trim(sizes[1])).value_or(-1) : 0;
    if (name.ends_with(')') && sizes.size() <= 2 && precision >= std::max(scale, 1) && scale >= 0 &&
        precision <= Type::kMaxPrecision) {
      return Type::decimal(precision, scale);
    }
    throw word.error(fmt::format("'{}' is not a decimal type", word.text),
                     "Write it like \"decimal(12,2)\", with at most 38 digits.");
  }
  constexpr std::array kKinds{Kind::Text,    Kind::BigInt, Kind::BigInt,    Kind::Double,
                              Kind::Boolean, Kind::Date,   Kind::Timestamp, Kind::TimestampTz};
  return {.kind = kKinds.at(choose(Choice::Type, word))};
}

void read_position(const Word& word, FieldSpec& field) {
  const Names ends = split(word.text, '-');
  const std::size_t first = parse_number<std::uint32_t>(trim(ends.front())).value_or(0);
  field.end = parse_number<std::uint32_t>(trim(ends.back())).value_or(0);
  if (ends.size() > 2 || first == 0 || field.end < first) {
    throw word.error(fmt::format("'{}' is not a position", word.text),
                     "Write it like 5-24, from 1.");
  }
  field.begin = first - 1;
}

FieldSpec read_field(const Yaml& entry, bool fixed) {
  FieldSpec field{.name = entry.key()};
  if (!entry.is_mapping()) {
    field.type = read_type(entry.word());
  } else {
    entry.conform_to(Part::Field);
    if (const auto type = entry.word("type")) field.type = read_type(*type);
    if (const auto position = entry.word("position")) read_position(*position, field);
    field.format = entry.word("format").value_or(Word{}).text;
  }
  if (!field.format.empty() && !field.type.is_time()) {
    throw field.name.error(
        fmt::format("'{}' has a format, but is no date or time", field.name.text),
        "Remove `format`, or change `type`.");
  }
  if (fixed != (field.end > 0)) {
    throw field.name.error(
        fmt::format("'{}' {} a position", field.name.text, fixed ? "lacks" : "has"),
        "Positions go with `format: fixed`, where each field needs one.");
  }
  return field;
}

char read_delimiter(const Yaml& entry) {
  const Word word = entry.verbatim();
  if (word.text == "\\t" || same_name(word.text, "tab")) return '\t';
  if (word.text.size() == 1 && !word.text.contains('"') && !word.text.contains('\n'))
    return word.text[0];
  throw word.error(fmt::format("'{}' is not a delimiter", word.text),
                   "Give one ASCII character, or tab.");
}

std::string read_encoding(const Word& word) {
  // After a slash, iconv takes options that would drop or replace characters.
  iconv_t converter = iconv_open("UTF-8", word.text.contains('/') ? "?" : word.text.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw word.error(
        fmt::format("unknown encoding '{}'", word.text),
        "Write it like UTF-8, UTF-16, Windows-1252, ISO-8859-1, GBK, Big5 or Shift_JIS.");
  }
  iconv_close(converter);
  return word.text;
}

FileLayout read_layout(const Yaml& entry) {
  FileLayout layout{.record = entry.word("record").value_or(Word{}).text,
                    .sheet = entry.word("sheet").value_or(Word{}).text};
  if (const auto format = entry.word("format")) {
    layout.format = static_cast<FileFormat>(choose(Choice::Format, *format));
  }
  const bool fixed = layout.format == FileFormat::Fixed;
  layout.header = entry.word("header").transform(read_flag).value_or(!fixed);
  if (const Yaml* fields = fixed ? &entry.need("fields") : entry.find("fields")) {
    Names names;
    for (const Yaml& group : fields->items()) {
      for (const Yaml& field : group.entries()) {
        names.push_back(layout.fields.emplace_back(read_field(field, fixed)).name.text);
      }
    }
    require_distinct(names, entry.key());
  }
  if (const Yaml* delimiter = entry.find("delimiter"))
    layout.delimiter = read_delimiter(*delimiter);
  if (const auto encoding = entry.word("encoding")) layout.encoding = read_encoding(*encoding);
  if (const auto mark = entry.word("decimal")) {
    layout.decimal = choose(Choice::DecimalMark, *mark) == 0 ? '.' : ',';
  }
  if (const Yaml* nulls = entry.find("null_if")) {
    for (const Yaml& text : nulls->items()) layout.null_if.push_back(text.verbatim().text);
  }
  if (const auto skip = entry.word("skip")) layout.skip = skip->count(0, 1'000'000);
  const auto missing = entry.word("missing_fields");
  layout.keeps_short_rows = missing && choose(Choice::MissingFields, *missing) == 1;
  const auto empty = entry.word("empty_rows");
  layout.keeps_empty_rows = empty && choose(Choice::EmptyRows, *empty) == 1;
  return layout;
}

/// What feeds of files and of pushed rows have in common.
FileFeedSpec read_rows_of_files(const Yaml& entry) {
  return {.layout = read_layout(entry),

          .where = entry.word("where"),
          .columns = entry.words("columns"),
          .exclude = entry.words("exclude"),
          .rename = entry.pairs("rename"),
          .rules = read_rules(entry),
          .reject_limit = read_reject_limit(entry)};
}

}  // namespace

FileName::FileName(std::string_view name) : stem(name) {
  const auto take_extension = [&] {
    const std::string last = std::filesystem::path(stem).extension();
    stem.resize(stem.size() - last.size());
    extension.insert(0, last);
    return fold_case(last);
  };
  std::string last = take_extension();
  if (last == ".gz" || last == ".zst") {
    packing = last == ".gz" ? Packing::Gzip : Packing::Zstd;
    last = take_extension();
  }
  if (last == ".jsonl" || last == ".ndjson" || last == ".json") format = FileFormat::Jsonl;
  if (last == ".parquet") format = FileFormat::Parquet;
  if (last == ".xml") format = FileFormat::Xml;
  if (last == ".xlsx" || last == ".xlsm") format = FileFormat::Xlsx;
  tabs = last == ".tsv";
}

Step read_file_feed(const Yaml& entry) {
  const Names of_content{"format",  "header", "fields",         "delimiter", "encoding",  "decimal",
                         "null_if", "skip",   "missing_fields", "record",    "sheet",     "columns",
                         "exclude", "rename", "where",          "capture",   "empty_rows"};
  entry.conform_to(Part::FileFeed);
  FileFeedSpec feed = read_rows_of_files(entry);
  feed.source = entry.word("source");
  feed.patterns = entry.words("files");
  feed.settle = entry.duration("settle").value_or(std::chrono::seconds{5});
  if (feed.patterns.empty())
    throw entry.key().error("`files` is empty", "Give a name or a pattern.");
  if (const auto capture = entry.word("capture")) {
    feed.dumps = choose(Choice::FileCapture, *capture) == 0;
  }
  feed.dated_by_name = feed.rules.changed_at && feed.rules.changed_at->text == "file_name";
  if (feed.dated_by_name) feed.rules.changed_at.reset();
  return {.spec = std::move(feed),
          .definition = entry.canonical(of_content + Names{"key", "deletes", "deleted_when"})};
}

Step read_push_feed(const Yaml& entry) {
  const Names of_content{"format",  "header",  "fields",  "delimiter",      "encoding",
                         "decimal", "null_if", "skip",    "missing_fields", "columns",
                         "exclude", "rename",  "capture", "where"};
  entry.conform_to(Part::PushFeed);
  FileFeedSpec feed = read_rows_of_files(entry);
  feed.pushed = true;
  // No row vanishes. A delete that is sent is meant.
  feed.rules.deletes = ChangeRules::Deletes::Apply;
  return {.spec = std::move(feed),
          .definition = entry.canonical(of_content + Names{"key", "deleted_when"})};
}

Step read_export(const Yaml& entry) {
  entry.conform_to(Part::Export);
  const Word to = entry.need("to").word();
  ExportSpec spec{
      .from = entry.need("from").word(), .source = entry.word("source"), .file = to.text};
  if (to.text.contains("://")) {
    // The last part of the path is the file; the rest, with any options, is its place.
    const std::size_t options = std::min(to.text.find('?', to.text.rfind('@') + 1), to.text.size());
    const std::size_t name = to.text.rfind('/', options) + 1;
    spec.file = to.text.substr(name, options - name);
    spec.url = Word{.text = to.text.substr(0, name) + to.text.substr(options), .line = to.line};
  }
  const FileName name(spec.file);
  spec.format = name.format;
  if (const auto format = entry.word("format")) {
    spec.format = static_cast<FileFormat>(choose(Choice::Format, *format));
  }
  if (name.extension.empty() || spec.format == FileFormat::Fixed ||
      spec.format == FileFormat::Xlsx ||
      (spec.format == FileFormat::Parquet && name.packing != Packing::None)) {
    throw to.error(
        fmt::format("export {} cannot write that kind of file", entry.key().text),
        "Name a .parquet file, or a .csv, .tsv, .jsonl or .xml one, which may end in .gz or .zst.");
  }
  if (const auto parts = entry.word("parts")) spec.parts = parts->count(1, kMostParts);
  spec.changes_only = entry.word("changes_only").transform(read_flag).value_or(false);
  // Not the place, so that a new password or host does not begin a series of changes again.
  const std::string definition =
      spec.file + entry.canonical({"from", "format", "parts", "changes_only"});
  return {.spec = std::move(spec), .definition = definition};
}

}  // namespace tidemark
