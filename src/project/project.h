// What tidemark.yml declares. Column names are kept as written: only the sources know them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/time.h"
#include "project/file_specs.h"
#include "project/word.h"

namespace tidemark {

/// `name: value`
struct Pair {
  Word name;
  Word value;
};
using Pairs = std::vector<Pair>;

/// An entry of `columns`: an input's column, or an expression with a name.
struct Output {
  Word name;
  std::optional<Word> expression;
};
using Outputs = std::vector<Output>;

struct SourceSpec {
  enum class System : std::uint8_t { Postgres, Mysql, Sqlite, Odbc, Folder, Ftp, Sftp, S3 };

  Word name;
  System system = System::Postgres;
  std::string location;  ///< A URL, which may hold a password, or a file's path.
  Zone zone;
  /// Why there is no location. Only commands that read the source mind.
  std::optional<Error> unset;
  // Paths, or empty for the usual ones.
  std::string known_hosts;
  std::string private_key;
  std::string ca_file;
  /// Tells this project's triggers and slots from those of others. Empty to choose one.
  std::string capture_name;

  [[nodiscard]] bool holds_files() const { return system >= System::Folder; }
};

/// How a result that is read again and again becomes changes.
struct ChangeRules {
  enum class Deletes : std::uint8_t { Apply, Keep };

  Words key;
  std::optional<Word> changed_at;
  bool dated_at_previous_run = false;
  std::optional<Deletes> deletes;
  std::optional<Word> deleted_when;
  Words personal;
};

struct WatermarkSpec {
  Word column;
  std::optional<Word> lookback;  ///< A duration or a number, as the column turns out to need.
  std::optional<Period> window;
  std::optional<Duration> lag;
};

enum class Capture : std::uint8_t { Snapshot, Watermark, Trigger, Log, Tracking };

struct FeedSpec {
  Word source;
  Names table;  ///< Its name, after its schema if given. Empty for a query.
  std::string query;
  std::string where;
  Words columns;
  Words exclude;
  Pairs rename;  ///< The feed's name, then the source's.
  ChangeRules rules;
  Capture capture = Capture::Snapshot;
  std::optional<WatermarkSpec> watermark;
  std::optional<Duration> reconcile;  ///< None for never.

  /// Whether the source records its changes for it.
  [[nodiscard]] bool is_recorded() const { return capture >= Capture::Trigger; }
};

struct LookupSpec {
  Word from;
  Pairs match;  ///< The row's column, then the lookup's.
  Pairs take;   ///< The new name, then the lookup's column.
  std::optional<Word> at;
  bool says_latest = false;
  bool keeps_missing = false;
};

struct RejectLimit {
  double most = 0;
  bool percent = false;

  [[nodiscard]] bool allows(std::int64_t rejects, std::int64_t rows) const {
    return static_cast<double>(rejects) <=
           (percent ? most * static_cast<double>(rows) / 100 : most);
  }
};

struct FileFeedSpec {
  std::optional<Word> source;
  SourceSpec place;  ///< That source, or the project's folder.
  Words patterns;
  FileLayout layout;
  bool dumps = false;   ///< Each file is the whole table.
  bool pushed = false;  ///< Its files are what was posted to the server.
  bool dated_by_name = false;
  Duration settle{};
  std::optional<Word> where;
  Words columns;
  Words exclude;
  Pairs rename;  ///< The feed's name, then the file's.
  ChangeRules rules;
  RejectLimit reject_limit;
};

struct TableSpec {
  Word from;
  std::vector<LookupSpec> lookups;
  Pairs checks;
  Outputs columns;  ///< Empty for all.
  RejectLimit reject_limit;
};

struct SqlTableSpec {
  Word sql;
  Words inputs;
  ChangeRules rules;
};

/// The names of a dimension's own columns.
struct Bookkeeping {
  std::string valid_from = "valid_from";
  std::string valid_to = "valid_to";
  std::string version = "version";
  std::string is_current = "is_current";
  std::string is_deleted = "is_deleted";
  std::string is_inferred = "is_inferred";
};

/// A type 2 table of another warehouse.
struct ImportSpec {
  FeedSpec table;
  Word effective;
  std::optional<Word> expires;
  std::optional<Word> surrogate_key;
};

struct DimensionSpec {
  Word from;
  Word surrogate_key;
  Words key;
  std::optional<Word> effective;
  Words history;
  Words overwrite;
  Words fixed;
  Pairs previous;
  Pairs current;
  Bookkeeping names;
  std::optional<ImportSpec> import;
};

struct CalendarSpec {
  Word surrogate_key;
  WallTime first;
  WallTime last;
};

/// `surrogate_key: dimension(columns) at time`
struct Role {
  Word surrogate_key;
  Word dimension;
  Words columns;
  std::optional<Word> at;
};

struct FactSpec {
  Word from;
  std::optional<Word> time;
  std::vector<Role> roles;
  Outputs columns;
};

struct RollupSpec {
  Word from;
  std::optional<Word> time;
  Period every = Period::Day;
  Outputs by;
  Pairs measures;
  std::optional<Duration> lag;
  std::optional<Duration> max_span;
};

struct ExportSpec {
  Word from;
  std::optional<Word> source;
  std::optional<Word> url;
  SourceSpec place;  ///< That source or URL, or the project's folder.
  std::string file;
  FileFormat format = FileFormat::Csv;
  std::int64_t parts = 1;
  bool changes_only = false;
};

struct Step {
  Word name;
  std::string kind;  ///< feed, table, dimension, fact, rollup or export.
  std::variant<FeedSpec, FileFeedSpec, TableSpec, SqlTableSpec, DimensionSpec, CalendarSpec,
               FactSpec, RollupSpec, ExportSpec>
      spec;
  /// Changes when an edit of the entry may change its rows.
  std::string definition;
  /// It has a query or a subquery, which may read any step.
  bool queries_warehouse = false;
  /// The steps that it reads. These and the names in `spec` are spelled as the steps' own.
  Names inputs;

  template <typename Spec>
  [[nodiscard]] const Spec* as() const {
    return std::get_if<Spec>(&spec);
  }

  /// Null unless it is a feed.
  [[nodiscard]] const ChangeRules* feed_rules() const;
};

struct WarehouseSpec {
  enum class System : std::uint8_t { DuckDb, Postgres, Trino };

  System system = System::DuckDb;
  std::string location;  ///< A file's path, or a URL, which may hold a password.
};

struct Automation;

struct Project {
  std::filesystem::path folder;
  WarehouseSpec warehouse;
  std::optional<std::filesystem::path> publish;
  Zone zone;
  std::optional<std::int64_t> memory_bytes;
  /// The most steps, and the most connections to one table, at a time.
  std::size_t parallel = 1;
  std::map<std::string, SourceSpec> sources;
  std::vector<Step> steps;
  std::shared_ptr<const Automation> automation;

  /// The step with this name in any letter case, or a usage error that suggests one.
  [[nodiscard]] const Step& step(const Word& name) const;
  [[nodiscard]] const Step& step(const std::string& name) const { return step(Word{.text = name}); }
};

/// Reads `folder`/tidemark.yml, and checks all that can be checked without a source.
Project load_project(const std::filesystem::path& folder);
Project parse_project(std::string_view text, const std::filesystem::path& folder);

}  // namespace tidemark
