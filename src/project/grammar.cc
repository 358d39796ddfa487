#include "project/grammar.h"

#include <utility>

#include "base/time.h"

// NOLINTBEGIN(modernize-use-designated-initializers): these read better as tables.
namespace tidemark::grammar {
namespace {

using Form = Value::Form;
using Keys = std::vector<Key>;

constexpr bool kRequired = true;

struct Vocabulary {
  std::string_view what;
  Names words;
};

Names periods() {
  Names names;
  for (std::uint8_t i = 0; i <= std::to_underlying(Period::Year); ++i)
    names.emplace_back(name_of(static_cast<Period>(i)));
  return names;
}

Vocabulary vocabulary_of(Choice choice) {
  switch (choice) {
    case Choice::Capture:
      return {"capture method", {"snapshot", "watermark", "trigger", "log", "tracking", "push"}};
    case Choice::FileCapture: return {"capture method for files", {"snapshot", "files"}};
    case Choice::Window: return {"window", {"day", "hour"}};
    case Choice::Deletes: return {"value of deletes", {"apply", "keep"}};
    case Choice::Missing: return {"value of missing", {"reject", "keep"}};
    case Choice::MissingFields: return {"value of missing_fields", {"reject", "keep"}};
    case Choice::EmptyRows: return {"value of empty_rows", {"skip", "keep"}};
    case Choice::Format: return {"format", {"csv", "fixed", "jsonl", "parquet", "xml", "xlsx"}};
    case Choice::Type:
      return {
          "type",
          {"text", "integer", "bigint", "double", "boolean", "date", "timestamp", "timestamptz"}};
    case Choice::DecimalMark: return {"decimal mark", {".", ","}};
    case Choice::Period: return {"period", periods()};
    case Choice::Flag: return {"value", {"true", "yes", "false", "no"}};
  }
  std::unreachable();
}

Value text() { return {}; }
Value count() { return {.form = Form::Count}; }
Value like(std::string_view pattern) { return {.form = Form::Pattern, .pattern = pattern}; }
Value word(std::string_view only) { return {.form = Form::Choice, .words = {std::string(only)}}; }
Value one_of(Choice choice) { return {.form = Form::Choice, .words = words_of(choice)}; }
Value mapping(Part part) { return {.form = Form::Mapping, .part = part}; }
Value list(const Value& item) { return {.form = Form::List, .inner = {item}}; }
Value named(const Value& each) { return {.form = Form::Named, .inner = {each}}; }
Value either(const Value& a, const Value& b) { return {.form = Form::Either, .inner = {a, b}}; }
Value text_or_nothing() { return either(text(), {.form = Form::Nothing}); }
Value flag() { return either({.form = Form::Boolean}, one_of(Choice::Flag)); }
Value duration() { return like("^[0-9]+ *[smhd]$"); }
Value names() { return list(text()); }
Value pairs() { return list(either(text(), named(text_or_nothing()))); }
Value type() { return either(one_of(Choice::Type), like("^(decimal|numeric|DECIMAL|NUMERIC)")); }

Keys operator+(Keys left, const Keys& right) {
  left.append_range(right);
  return left;
}

Key input(std::string_view meaning) { return {"from", text(), meaning, kRequired}; }

Key reject_limit() {
  return {"reject_limit", either(either(count(), like("^[0-9.]+ *%?$")), word("unlimited")),
          "How many rows may be rejected, of each file or of a table: a count, a share such as "
          "`1%`, or `unlimited`. Default 0."};
}

Key renaming() {
  return {"rename", pairs(), "`{town: city}` reads the source's `city` as `town`."};
}

Keys selection_keys() {
  return {{"columns", names(), "The columns to read. Default: all."},
          {"exclude", names(), "Columns to leave out."},
          renaming()};
}

Keys rule_keys() {
  return {
      {"key", names(), "The columns that identify a row. Default: the primary key, or else none."},
      {"changed_at", text(),
       "The column that says when a row last changed, or `previous_run`; for files also "
       "`file_name`. Default: the `watermark` if that is a time, or else the time of capture."},
      {"deletes", one_of(Choice::Deletes),
       "When a row vanishes: `apply` (the default), or `keep` for a source that purges old rows. A "
       "feed whose rows become facts or are rolled up must say which."},
      {"deleted_when", text(),
       "A condition, such as `deleted = 1`, under which a row counts as deleted, whatever "
       "`deletes` says."},
      {"personal", names(), "The columns that `tidemark forget` erases."}};
}

Keys origin_keys() {
  return {{"from", text(), "The table or view: `SOURCE.TABLE` or `SOURCE.SCHEMA.TABLE`."},
          {"source", text(), "The source in which `query` runs."},
          {"query", text(), "A query in the source's SQL, in place of `from`."},
          {"where", text(), "Only rows that meet this condition, in the source's SQL."}};
}

Keys content_keys() {
  return {
      {"format", one_of(Choice::Format),
       "`csv`, `fixed`, `jsonl`, `parquet`, `xml` or `xlsx`. Default: by extension. `.gz` and "
       "`.zst` are unpacked."},
      {"fields", list(named(either(type(), mapping(Part::Field)))),
       "Names, each with a type or a mapping. Undeclared fields are text."},
      {"header", flag(),
       "Whether a line names the fields; if not, `fields` go by position. Default: true, except "
       "for `fixed`."},
      {"skip", count(), "Lines to drop first."},
      {"delimiter", text(),
       "One character, or `tab`. Default: whichever of comma, semicolon, tab and pipe fits."},
      {"encoding", text(),
       "Any that iconv knows, such as `GBK`, `Big5`, `windows-1252` or `UTF-16`. It is never "
       "guessed. Default: UTF-8."},
      {"decimal", one_of(Choice::DecimalMark),
       R"(`"."` or `","`, for numbers that could be read either way.)"},
      {"null_if", list(text_or_nothing()), "A text, or a list, that stands for NULL."},
      {"missing_fields", one_of(Choice::MissingFields),
       "For a short row: `reject` it (the default), or `keep` it with NULLs."},
      {"where", text(), "Only rows that meet this condition, in the warehouse's SQL."}};
}

Key files() {
  return {"files", names(),
          "Makes it a feed of files: a shell pattern such as `in/*/sales*.csv`, or a list. `*` "
          "does not match a leading dot."};
}

Key query() { return {"sql", text(), "Makes it an SQL table: a query over the warehouse."}; }

Key calendar() {
  return {"calendar", mapping(Part::Days), "Makes it a calendar, with a row for each day."};
}

Key surrogate_key() {
  return {"surrogate_key", text(), "The name of its key column. Default: its own name and `_sk`."};
}

Mapping project() {
  return {
      "project",
      {{"warehouse", text(),
        "A DuckDB file, or the URL of PostgreSQL or Trino. Default: `warehouse.duckdb`."},
       {"publish", text(), "A DuckDB file that gets a copy of the star, for BI tools."},
       {"timezone", text(), "The IANA zone of days, hours and zoneless times. Default: `UTC`."},
       {"memory", like("^[0-9.]+ *[MGTmgt][iI]?[Bb]$"),
        "What the work may use, such as `2GB`; more spills to disk. Default: half of the "
        "machine's or container's."},
       {"parallel", count(),
        "The most steps that run at once, and the most connections that read one table. Default: "
        "the number of cores, up to 8."},
       {"sources", named(either(text(), mapping(Part::Source))),
        "Databases and places for files, each as a URL or a mapping."},
       {"feeds", named(mapping(Part::Feed)),
        "Each captures the changes of a table, a query, files or pushed rows."},
       {"tables", named(mapping(Part::Table)), "Each cleans or flattens a feed."},
       {"dimensions", named(mapping(Part::Dimension)),
        "Each keeps versions of its members under surrogate keys."},
       {"facts", named(mapping(Part::Fact)), "Each points its rows at the versions of their time."},
       {"rollups", named(mapping(Part::Rollup)), "Each aggregates by period."},
       {"exports", named(mapping(Part::Export)), "Each writes a step's rows to files."},
       {"jobs", named(mapping(Part::Job)), "Each says what runs when, and who hears of failures."},
       {"mail", mapping(Part::Mail), "The server through which alerts are mailed."}}};
}

Mapping source() {
  return {"source",
          {{"url", text(),
            "`postgresql://`, `mysql://`, `sqlite:` or `odbc:` for a database; `file:`, `ftp://`, "
            "`ftps://`, `sftp://` or `s3://` for files.",
            kRequired},
           {"timezone", text(), "The zone of its zoneless times. Default: the project's."},
           {"capture_name", like("^[a-z0-9]{1,24}$"),
            "Tells this project's triggers and slots from those of others: up to 24 small letters "
            "and digits. Default: a hash."},
           {"private_key", text(), "For SFTP, the file of the key to log in with."},
           {"known_hosts", text(), "For SFTP, the file that lists the server's key."},
           {"ca_file", text(),
            "For FTPS and S3, the authority that signed the server's certificate."}}};
}

Mapping feed() {
  const Keys capture{
      {"capture", one_of(Choice::Capture),
       "How changes are found: `snapshot` (the default), `watermark`, `trigger`, `log`, `tracking` "
       "or `push`."},
      {"watermark", text(), "The column that rises, a time or a number."},
      {"lookback", either(duration(), count()),
       "How much before the mark is read again. Default: `1h`, or 10000 for a number; on "
       "PostgreSQL "
       "usually none."},
      {"window", one_of(Choice::Window),
       "Reads a `day` or an `hour` of the watermark at a time, and commits each."},
      {"lag", duration(), "Reads only rows older than this, and only whole windows."},
      {"reconcile", either(duration(), word("never")),
       "How often a watermark, trigger or log also compares the whole table. `0s` is every run; or "
       "`never`. Default: `7d`."},
      files()};
  return {"feed",
          origin_keys() + selection_keys() + rule_keys() + capture,
          {{"files", {}, Part::FileFeed}, {"capture", "push", Part::PushFeed}}};
}

Mapping file_feed() {
  const Keys arrival{
      files(),
      {"source", text(), "The place that holds the files. Default: the project's folder."},
      {"capture", one_of(Choice::FileCapture),
       "`snapshot` if each file is the whole table. By default `files` add up."},
      {"settle", duration(),
       "A file modified within this time may still be growing. Default: `5s`."}};
  const Keys own{
      {"empty_rows", one_of(Choice::EmptyRows),
       "For a row of delimiters alone: `skip` it (the default), or `keep` it as NULLs."},
      {"record", text(), "In XML, the element of one row. Default: the root's children."},
      {"sheet", text(), "In a workbook, its name. Default: the first that is not hidden."},
      reject_limit()};
  return {"file feed", arrival + content_keys() + own + selection_keys() + rule_keys()};
}

Mapping push_feed() {
  const Keys own{{"capture", word("push"), "`push`: its rows are posted to `tidemark serve`."},
                 reject_limit()};
  return {"pushed feed", own + content_keys() + selection_keys() + rule_keys()};
}

Mapping field() {
  return {"field",
          {{"type", type(),
            "`text` (the default), `integer` or `bigint` (both 64 bits), `decimal(p,s)`, `double`, "
            "`boolean`, `date`, `timestamp` or `timestamptz`."},
           {"format", text(), "For a date or time, a `strptime` pattern such as `%d/%m/%Y`."},
           {"position", either(count(), like("^[0-9]+( *- *[0-9]+)?$")),
            "For `format: fixed`, its bytes, such as `5-24`: from 1, both ends included."}}};
}

Mapping table() {
  return {
      "table",
      {input("The feed or table to clean."),
       {"lookups", list(mapping(Part::Lookup)),
        "Columns taken from other feeds or tables, in order. A later lookup may match on what an "
        "earlier one took."},
       {"columns", pairs(),
        "Names, or `name: expression`. Default: all of the input's and all that were taken."},
       {"checks", pairs(),
        "`name: condition`. False rejects the row, and NULL passes. A check sees input, taken and "
        "computed columns."},
       reject_limit(),
       query()},
      {{"sql", {}, Part::SqlTable}}};
}

Mapping lookup() {
  return {"lookup",
          {input("The feed or table to look in."),
           {"match", pairs(),
            "`{column here: column there}`. More than one match stops the step. A NULL here takes "
            "NULLs.",
            kRequired},
           {"take", pairs(), "Names, or `{new name: column there}`."},
           {"missing", one_of(Choice::Missing),
            "With no match: `reject` the row (the default), or `keep` it and take NULLs."},
           {"at", text(),
            "A time column, to see the row in force at that time; or `latest`. A table whose rows "
            "become facts must say which."}}};
}

Mapping sql_table() {
  return {"SQL table",
          Keys{query(), {"inputs", names(), "Every step that the query reads.", kRequired}} +
              rule_keys()};
}

Mapping dimension() {
  return {
      "dimension",
      {input("The feed or table of its members."),
       surrogate_key(),
       {"history", names(), "Columns whose change starts a new version (type 2)."},
       {"overwrite", names(), "Columns whose change is written to all versions (type 1)."},
       {"fixed", names(), "Columns that keep their first value, even NULL (type 0)."},
       {"previous", pairs(),
        "`{last_city: city}` keeps, on all versions, the value before the latest change (type 3)."},
       {"current", pairs(),
        "`{city_now: city}` keeps, on all versions, the latest value (type 6)."},
       {"key", names(), "The columns that name a member. Default: the input's key."},
       {"effective", text(), "Where the source has a row for each period, the period's start."},
       {"names", list(mapping(Part::Bookkeeping)), "Other names for the bookkeeping columns."},
       {"import", mapping(Part::Import), "An old type 2 table, to take its history over once."},
       calendar()},
      {{"calendar", {}, Part::Calendar}}};
}

Mapping bookkeeping() {
  return {"bookkeeping names",
          {{"valid_from", text(), "For the instant at which a version starts."},
           {"valid_to", text(), "For the instant at which the next one starts."},
           {"version", text(), "For its number."},
           {"is_current", text(), "For the flag of the version in force."},
           {"is_deleted", text(), "For the flag of a deleted member."},
           {"is_inferred", text(), "For the flag of a member that only facts have named."}}};
}

Mapping old_table() {
  const Keys own{renaming(),
                 {"effective", text(), "The column that says when a version began.", kRequired},
                 {"expires", text(), "The column that says when it ended."},
                 {"surrogate_key", text(), "The column of its integer key, which is then kept."}};
  return {"import", origin_keys() + own};
}

Mapping days() {
  return {"range of days",
          {{"from", text(), "The first day, such as `2020-01-01`.", kRequired},
           {"to", text(), "The last day.", kRequired}}};
}

Mapping fact() {
  return {"fact",
          {input("The feed or table whose live rows become facts."),
           {"time", text(),
            "The column that decides which version of each member a row gets. Default: the latest "
            "version."},
           {"dimensions", pairs(),
            "`surrogate key: dimension(columns)`, with a column for each part of the dimension's "
            "key, and then `at COLUMN` if it has a time of its own."},
           {"columns", pairs(), "Names, or `name: expression`."}}};
}

Mapping rollup() {
  return {
      "rollup",
      {input("The fact, feed or table to aggregate."),
       {"time", text(), "The column that puts a row in its period. Default: the fact's `time`."},
       {"every", one_of(Choice::Period),
        "`minute`, `hour`, `day`, `week` (from Monday), `month`, `quarter` or `year`, in the "
        "project's zone.",
        kRequired},
       {"by", pairs(),
        "The input's columns, and `dimension.attribute`. Where a dimension plays two roles, write "
        "`surrogate_key.attribute`."},
       {"measures", pairs(),
        "`name: aggregate`, such as `orders: count(*)`. Any aggregate works, `count(DISTINCT …)` "
        "included.",
        kRequired},
       {"lag", duration(), "A period is published once it ended that long ago."},
       {"max_span", duration(), "One run publishes at most that much new time."}}};
}

Mapping export_to_files() {
  return {
      "export",
      {input("The step to write. Of a feed or table, the live rows."),
       {"to", text(), "A path from the project's folder, or the URL of a file.", kRequired},
       {"source", text(), "A place from `sources`, to which `to` is then relative."},
       {"format", one_of(Choice::Format),
        "`parquet`, `csv`, `jsonl` or `xml`. Default: by extension, or else `csv`."},
       {"parts", count(), "The number of files, at most 64. A key always goes to the same part."},
       {"changes_only", flag(),
        "If true, each export is a new file with the changes since the last one."}}};
}

Mapping job() {
  return {"job",
          {{"run", names(), "The steps to load, with everything upstream. Default: all."},
           {"schedule", text(),
            "A calendar string, an RRULE, a cron line, or such as `every 10s`. Default: on request "
            "only."},
           {"timezone", text(), "The zone of the schedule and of `until`. Default: the project's."},
           {"start", text(), "The first time at which it may run."},
           {"end", text(), "The last such time. A date includes its day."},
           {"wait_for", mapping(Part::Wait), "A file to wait for, from the scheduled time."},
           {"timeout", duration(), "How long the server lets one try take. Default: no limit."},
           {"retries", count(), "Further tries after a fault that may pass. Default 0."},
           {"retry_delay", duration(), "The first pause between tries. It doubles. Default: `5s`."},
           {"notify", names(), "`mailto:` addresses and webhooks that hear of failures."}}};
}

Mapping waiting() {
  return {
      "wait for a file",
      {{"feed", text(), "The feed of files that must have new content.", kRequired},
       {"every", duration(), "How often to look. Default: `1m`."},
       {"until", text(),
        R"(When to give up: a time of day such as `"08:00"`, or a duration. Default: `24h`.)"}}};
}

Mapping mail() {
  return {"mail server",
          {{"url", text(), "`smtp://USER:PASSWORD@HOST:587`, or `smtps://…`.", kRequired},
           {"from", text(), "The sender's address.", kRequired},
           {"ca_file", text(), "The authority that signed the server's certificate."}}};
}

}  // namespace

Names words_of(Choice choice) { return vocabulary_of(choice).words; }

std::size_t choose(Choice choice, const Word& word) {
  const auto [what, words] = vocabulary_of(choice);
  return word.among(words, what);
}

Names Mapping::names() const {
  Names all;
  for (const Key& key : keys) all.emplace_back(key.name);
  return all;
}

Mapping mapping_of(Part part) {
  switch (part) {
    case Part::Project: return project();
    case Part::Source: return source();
    case Part::Feed: return feed();
    case Part::FileFeed: return file_feed();
    case Part::PushFeed: return push_feed();
    case Part::Field: return field();
    case Part::Table: return table();
    case Part::Lookup: return lookup();
    case Part::SqlTable: return sql_table();
    case Part::Dimension: return dimension();
    case Part::Bookkeeping: return bookkeeping();
    case Part::Import: return old_table();
    case Part::Calendar: return {"calendar", {calendar(), surrogate_key()}};
    case Part::Days: return days();
    case Part::Fact: return fact();
    case Part::Rollup: return rollup();
    case Part::Export: return export_to_files();
    case Part::Job: return job();
    case Part::Wait: return waiting();
    case Part::Mail: return mail();
  }
  std::unreachable();
}

}  // namespace tidemark::grammar
// NOLINTEND(modernize-use-designated-initializers)
