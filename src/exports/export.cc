#include "exports/export.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/probe.h"
#include "exports/clashes.h"
#include "files/formats/formats.h"
#include "files/places/place.h"
#include "model/journal.h"
#include "model/target.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

std::string suffix_of(std::int64_t sequence) { return fmt::format("-{:06}", sequence); }

class ExportUpdate {
 public:
  ExportUpdate(Work& work, const ExportSpec& spec)
      : work_(work),
        spec_(spec),
        from_(spec.from.text),
        input_(work.input(from_)),
        columns_(input_.visible_columns()),
        rows_(input_.has_journal() ? Journal(work, from_).live() : sql::quote(from_)),
        key_(input_.dimension.surrogate_key.empty() ? input_.key
                                                    : Names{input_.dimension.surrogate_key}) {}

  void run() {
    refuse_clashes(work_.project, work_.step, names_for(spec_.changes_only ? suffix_of(1) : ""));
    const bool is_due =
        work_.edited() || work_.has_news() || (work_.orders.thorough && !work_.orders.rehearsal);
    if (spec_.changes_only && is_due) return export_changes();
    if (spec_.changes_only || (!is_due && (work_.orders.rehearsal || files_exist())))
      return probe("shortcut.nothing_due");
    work_.counts.added = work_.state.rows = input_.rows;
    const Names former = std::exchange(work_.state.exported.files, names_for(""));
    if (work_.orders.rehearsal) return;
    const auto place = open_place(spec_.place);
    publish(*place, work_.state.exported.files, rows_, columns_);
    // Parts that are no longer written would be loaded along with the new ones.
    if (std::exchange(work_.state.exported.name, spec_.file) != spec_.file) return;
    for (const std::string& name : without(former, work_.state.exported.files)) place->remove(name);
  }

 private:
  [[nodiscard]] bool files_exist() const {
    const auto place = open_place(spec_.place);
    return std::ranges::all_of(work_.state.exported.files,
                               [&](const auto& name) { return place->status(name).has_value(); });
  }

  [[nodiscard]] Names names_for(const std::string& suffix) const {
    const FileName name(spec_.file);
    Names names;
    for (std::int64_t part = 1; part <= spec_.parts; ++part) {
      names.push_back(name.stem + suffix + (spec_.parts > 1 ? fmt::format("-{}", part) : "") +
                      name.extension);
    }
    return names;
  }

  /// A key stays in its part from one export to the next.
  [[nodiscard]] std::string in_part(std::size_t part) const {
    if (spec_.parts == 1) return "TRUE";
    const Columns key = pick(input_.columns, key_);
    const bool is_number = key.size() == 1 && key[0].type.is_integer();
    return fmt::format("abs({} % {}) = {}",
                       is_number ? sql::quote(key[0].name)
                                 : sql::row_hash(work_.dialect.digests(sql::Recipe::Md5), key),
                       spec_.parts, part);
  }

  void publish(Place& place, const Names& names, const std::string& rows,
               const Columns& columns) const {
    const FileName name(spec_.file);
    Names types;
    for (const Column& column : columns) types.push_back(column.type.name());
    Unloading how{
        .columns = columns, .format = spec_.format, .packing = name.packing, .tabs = name.tabs};
    how.notes[std::string(kParquetTypesNote)] = join(types, "\n");
    if (!input_.is_bag() && input_.storage != Storage::Rollup)
      how.notes[std::string(kParquetKeyNote)] = join(key_, "\n");
    place.publish(names, [&](std::size_t part, const std::filesystem::path& path) {
      work_.db.unload(fmt::format("(SELECT * FROM {} r WHERE {})", rows, in_part(part)), how, path);
    });
  }

  /// The keys whose rows may differ from what was last exported.
  Scope dirty_keys(bool restarts) {
    // A rollup's groups may be NULL, which no scope can hold.
    if (restarts || work_.must_recompute() || input_.storage == Storage::Rollup) return {};
    const std::int64_t position = work_.position(from_);
    return scope_of(work_,
                    input_.has_journal() ? Journal(work_, from_).changed_since(position)
                                         : trail_since(from_, position),
                    key_);
  }

  /// Compares with a hash of each row that has been exported, so that it survives a rebuild.
  void export_changes() {
    if (input_.is_bag()) {
      throw spec_.from.error(fmt::format("{} has no key, so its changes cannot be exported", from_),
                             "Give it a `key`, or remove `changes_only`.");
    }
    ExportState& state = work_.state.exported;
    const std::string sent = private_table(work_.name(), "keys");
    const Columns key = pick(input_.columns, key_);
    const bool restarts = state.name != spec_.file || work_.state.key != key_;
    const Columns as_sent = key + Columns{{.name = "__hash", .type = {.kind = Kind::BigInt}}};
    if (restarts || work_.state.columns != as_sent) recreate(sent, as_sent, !restarts);
    work_.state.key = key_;
    state.name = spec_.file;

    const Scope scope = dirty_keys(restarts);
    const Temp changes = work_.temp(fmt::format(
        R"(SELECT {}, {} n.__hash,
                  CASE WHEN o.__hash IS NULL THEN 'insert' WHEN n.__hash IS NULL THEN 'delete' ELSE 'update' END AS _change
           FROM (SELECT *, {} AS __hash FROM {} r) n FULL JOIN {} o ON {} WHERE n.__hash IS DISTINCT FROM o.__hash)",
        sql::list(key_, "coalesce(n.{0}, o.{0}) AS {0}"),
        sql::leading(without(names_of(columns_), key_), "n.{0}"),
        sql::row_hash(work_.dialect.digests(sql::Recipe::Md5), columns_), scope.of(rows_),
        scope.of(sent), work_.dialect.alike(key, "n", "o")));
    if (changes.rows == 0 && !restarts) return;
    const Row tally =
        work_.rows(fmt::format("SELECT count(*) FILTER (WHERE _change = 'insert'), count(*) FILTER "
                               "(WHERE _change = 'update') FROM {}",
                               changes.name))[0];
    work_.counts = {.added = tally[0].integer(), .changed = tally[1].integer()};
    work_.counts.deleted = changes.rows - work_.counts.total();
    work_.state.rows = input_.rows;
    work_.db.execute(fmt::format("DELETE FROM {} o USING {} c WHERE {}", sent, changes.name,
                                 work_.dialect.alike(key, "o", "c")));
    work_.db.execute(
        fmt::format("INSERT INTO {} SELECT {}, __hash FROM {} WHERE __hash IS NOT NULL", sent,
                    sql::list(key_), changes.name));
    const Names names = names_for(suffix_of(++state.sequence));
    if (!work_.orders.rehearsal)
      publish(*open_place(spec_.place), names, changes.name,
              columns_ + Columns{{.name = "_change"}});
  }

  void recreate(const std::string& table, const Columns& columns, bool with_rows) {
    const Temp rows = with_rows ? work_.temp("SELECT * FROM " + table) : Temp{};
    work_.create(table, columns);
    if (with_rows)
      work_.db.execute(fmt::format("INSERT INTO {} SELECT * FROM {}", table, rows.name));
    work_.state.columns = columns;
  }

  Work& work_;
  const ExportSpec& spec_;
  std::string from_;
  const State& input_;
  Columns columns_;
  std::string rows_;
  Names key_;
};

}  // namespace

void update(Work& work, const ExportSpec& spec) { ExportUpdate(work, spec).run(); }

}  // namespace tidemark
