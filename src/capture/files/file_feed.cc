#include "capture/files/file_feed.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/probe.h"
#include "capture/files/file_rows.h"
#include "capture/files/holdings.h"
#include "capture/files/key_watch.h"
#include "model/feed_shape.h"
#include "model/forgotten.h"
#include "model/rejects.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

using Files = std::map<std::string, FileStatus>;

std::string no_match(const FileFeedSpec& spec) {
  return fmt::format("no file matches {}", spec.patterns.front().text);
}

/// Gives a feed that has seen no file the columns that it declares.
void conform_to_declaration(Work& work, const FileFeedSpec& spec, FeedStore& store) {
  const Columns fields = declared_fields(spec);
  if (fields.empty()) {
    throw Error(Fault::Source, no_match(spec) + " that could give the feed its columns",
                "Check `files`, or declare the `fields` so that it can start empty.");
  }
  const FileColumns shape(work.project, work.step, {}, input_for(spec, work.name(), {}, {}), fields,
                          {});
  store.conform(shape.columns, shape.key);
}

Instant date_in(const FileInput& input, const Zone& zone) {
  const std::string name = std::filesystem::path(input.name).filename();
  for (std::size_t at = 0; at < name.size(); ++at) {
    std::string digits = name.substr(at, 10);
    std::erase_if(digits,
                  [](char letter) { return letter == '-' || letter == '_' || letter == '.'; });
    if (digits.size() < 8 || !parse_number<unsigned>(digits.substr(0, 8)) || digits < "19")
      continue;
    const auto day = parse_time(digits.substr(0, 8).insert(6, "-").insert(4, "-"));
    if (day) return day->instant(zone);
  }
  throw input.error(0, "its name has no date, which `changed_at: file_name` needs",
                    "Name it like sales-2025-03-01.csv.");
}

class FileCapture {
 public:
  FileCapture(Work& work, const FileFeedSpec& spec, Progress& progress)
      : work_(work),
        spec_(spec),
        progress_(progress),
        place_(open_place(spec.place)),
        store_(work, rules_of(spec)),
        inventory_(work),
        holdings_(work, store_, inventory_, spec.rules.deletes == ChangeRules::Deletes::Keep),
        reads_all_(work.orders.thorough || work.edited()) {}

  void run() {
    for (const auto& [name, status] : files_to_look_at()) look_at(name, status);
    holdings_.finish();
    if (work_.state.columns.empty()) conform_to_declaration(work_, spec_, store_);
    store_.guard_deletes();
  }

 private:
  Files files_to_look_at() {
    Files files = matching_files(*place_, spec_, inventory_.entries());
    if (files.empty()) progress_.notice(no_match(spec_));
    std::erase_if(files, [&](const auto& file) {
      const Inventory::Entry* known = inventory_.find(file.first);
      return !reads_all_ && known != nullptr && known->vouches_for(file.second);
    });
    const Names growing = drop_unsettled(*place_, spec_.settle, files, progress_);
    // A dump that is passed over could never be applied.
    if (spec_.dumps && !growing.empty())
      files.erase(files.upper_bound(growing.front()), files.end());
    return files;
  }

  void look_at(const std::string& name, const FileStatus& status) {
    FileInput input = input_for(spec_, name, place_->fetch(name), work_.state.visible_columns());
    const std::string content = input.file.content();
    const Inventory::Entry* known = inventory_.find(name);
    const bool is_same = known != nullptr && known->content == content;
    FileRows file{.name = name, .is_new = known == nullptr};
    file.id = inventory_.record(name, status.signature, content);
    if (is_same && !reads_all_) return;
    if (spec_.dumps && !inventory_.after(name).empty()) {
      if (!is_same) progress_.notice(name + " is not applied, since a later dump has been loaded");
      return;
    }
    if (spec_.dated_by_name) store_.date_changes(date_in(input, work_.project.zone));
    while (true) {
      try {
        load(input, file);
        break;
      } catch (const NewField& field) {
        input.expected.push_back(field.name);
      }
    }
    const auto after = place_->status(name);
    if (after && (after->size != status.size || after->modified != status.modified)) {
      throw input.error(0, "it changed while it was being read",
                        "Run again once it is complete, or raise `settle`.");
    }
  }

  void load(const FileInput& input, FileRows file) {
    const auto reader = open_reader(input);
    const State before = work_.state;
    // A file with nothing in it says nothing of the columns.
    const Columns fields = reader->fields().empty() ? before.visible_columns() : reader->fields();
    if (fields.empty()) return;
    const FileColumns shape(work_.project, work_.step, before.visible_columns(), input, fields,
                            reader->key());
    const Columns columns = fit_to_history(work_, shape.columns);
    store_.conform(columns, shape.key);
    holdings_.conform(before);

    Rejects rejects;
    Stream named = renamed(reader->read(shape.wanted, shape.wanted_key, rejects), columns);
    KeyWatch keys(named->columns(), shape.key);
    Stream rows = watched(std::move(named), keys);
    const bool is_cast = !std::ranges::equal(rows->columns() | std::views::take(columns.size()),
                                             columns, {}, &Column::type, &Column::type);
    const auto require_keys = [&](const std::string& table) {
      // A cast may make two keys alike.
      if (shape.key.empty() || (!is_cast && keys.proves_keys())) return;
      refuse_bad_keys(
          work_.rows(bad_keys(table, shape.key)), shape.key,
          fmt::format("Mend those rows of {}, or choose another `key`. Nothing was loaded.",
                      file.name));
    };
    const bool is_plain =
        !is_cast && !shape.tells_changes && !spec_.where && !judges_changes(spec_);
    if (store_.journal().empty() && file.id == 1 && is_plain) {
      probe("shortcut.empty_feed");
      const std::int64_t head = work_.state.head;
      store_.fill(std::move(rows), true);
      require_keys(store_.journal().table());
      note_rejects(rejects, work_.state.head - head, file);
      return;
    }
    const Temp read = work_.temp(*rows);
    if (shape.tells_changes && !judges_changes(spec_)) note_unknown_changes(read, file);
    file.rows = without_forgotten(work_, selected(read, columns, shape.tells_changes));
    require_keys(file.rows.name);
    note_rejects(rejects, read.rows, file);
    if (!store_.unfilled().empty()) store_.backfill(file.rows, reads_all_);
    if (!spec_.dumps) return holdings_.take(file);
    store_.merge({.rows = file.rows,
                  .key_is_certain = true,
                  .covers = "NOT " + file.is_spared,
                  .deleted = "__gone",
                  .may_delete = file.may_delete});
    store_.guard_deletes();
  }

  Stream watched(Stream rows, KeyWatch& keys) {
    Columns columns = rows->columns();
    Stream seen = generated(std::move(columns), [&keys, rows = std::move(rows)] {
      Batch batch = rows->next();
      if (batch) keys.see(*batch);
      return batch;
    });
    return read_ahead(
        observed(std::move(seen), [this](std::int64_t count) { progress_.rows_read(count); }));
  }

  /// FileRows::rows, as a query over the rows that were read, so that they are held only once.
  Temp selected(const Temp& read, const Columns& columns, bool tells_changes) {
    Names values = casts(work_, columns);
    if (tells_changes) values.emplace_back(kChangeField);
    if (!tells_changes) values.push_back(work_.nulls({{.name = std::string(kChangeField)}}));
    const std::string gone = is_gone(work_, spec_, columns);
    const std::string where =
        spec_.where ? bind_condition(work_, *spec_.where, columns, work_.name()) : "TRUE";
    const auto over = [&](const std::string& table) {
      return fmt::format("(SELECT {}, {} AS __gone FROM (SELECT {} FROM {} r) AS {} WHERE {})",
                         sql::list(names_of(columns)), gone, join(values), table,
                         sql::quote(work_.name()), where);
    };
    Temp rows{.name = over(read.name), .rows = read.rows, .probe = over(read.probe)};
    if (spec_.where)
      rows.rows = work_.value(fmt::format("SELECT count(*) FROM {} r", rows.name)).integer();
    return rows;
  }

  void note_unknown_changes(const Temp& read, const FileRows& file) {
    const Cell word = work_.value(fmt::format(
        "SELECT min({0}) FROM {1} WHERE lower({0}) NOT IN ('insert', 'update', 'delete')",
        kChangeField, read.name));
    if (word.null()) return;
    progress_.notice(fmt::format(
        "{}: a row whose {} is {:?} is loaded; if that means a delete, say so in `deleted_when`",
        file.name, kChangeField, word.text));
  }

  /// Lists the file's rejects in place of its former ones, and of those that it mends.
  void note_rejects(Rejects& rejects, std::int64_t good_rows, FileRows& file) {
    const bool keyed = !work_.state.is_bag();
    const Names key = keyed ? work_.state.key : Names{};
    const std::string key_text =
        keyed ? work_.dialect.json_object(pick(work_.state.columns, key)) : "NULL";
    const std::string name = sql::literal(file.name);
    std::string stale = spec_.dumps ? "TRUE" : "file = " + name;
    if (keyed && file.rows.rows > 0) {
      stale += fmt::format(" OR ((file < {} OR {}) AND key IN (SELECT {} FROM {} r))", name,
                           file.is_new, key_text, file.rows.name);
    }
    drop_rejects(work_, stale);
    if (rejects.count == 0) return;

    const Temp listed = list_rejects(work_, rejects, file.name);
    const std::string is_told = keyed ? sql::all(key, "{0} IS NOT NULL") : "FALSE";
    if (!spec_.reject_limit.allows(rejects.count, rejects.count + good_rows)) {
      throw too_many_rejects(work_, rejects.count, "file = " + name);
    }
    file.may_delete =
        work_.rows(fmt::format("SELECT 1 FROM {} WHERE NOT {} LIMIT 1", listed.name, is_told))
            .empty();
    if (keyed)
      file.is_spared = fmt::format("({0}) IN (SELECT {0} FROM {1} WHERE {2})", sql::list(key),
                                   listed.name, is_told);
  }

  Work& work_;
  const FileFeedSpec& spec_;
  Progress& progress_;
  std::unique_ptr<Place> place_;
  FeedStore store_;
  Inventory inventory_;
  Holdings holdings_;
  bool reads_all_;
};

}  // namespace

void capture_files(Work& work, const FileFeedSpec& spec, Progress& progress) {
  FileCapture(work, spec, progress).run();
  for (const Column& column : work.state.columns) work.state.journal.unfilled.erase(column.name);
}

bool shape_needs_download(const Step& step, const State* past) {
  const auto* spec = step.as<FileFeedSpec>();
  return spec != nullptr && spec->place.system != SourceSpec::System::Folder &&
         (past == nullptr || past->definition != step.definition);
}

void capture_file_shape(Work& work, const FileFeedSpec& spec, const State* past) {
  const auto place = open_place(spec.place);
  Files files = matching_files(*place, spec);
  // Of a server's files, the newest must do, and none if the feed has its columns.
  if (spec.place.system != SourceSpec::System::Folder && !files.empty()) {
    files.erase(files.begin(),
                std::prev(files.end(), shape_needs_download(work.step, past) ? 1 : 0));
  }
  Columns columns = past == nullptr ? Columns{} : past->visible_columns();
  Names key = past == nullptr || past->is_bag() ? Names{} : past->key;
  for (const auto& [name, status] : files) {
    const FileInput input = input_for(spec, name, place->fetch(name), columns);
    const auto reader = open_reader(input);
    if (reader->fields().empty()) continue;
    const FileColumns shape(work.project, work.step, columns, input, reader->fields(),
                            reader->key());
    columns = shape.columns;
    key = shape.key;
  }
  FeedStore store(work, rules_of(spec));
  if (columns.empty()) return conform_to_declaration(work, spec, store);
  if (spec.where) bind_condition(work, *spec.where, columns, work.name());
  store.conform(columns, key);
  is_gone(work, spec, columns);
}

}  // namespace tidemark
