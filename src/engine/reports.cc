#include "engine/reports.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/format.h"
#include "engine/ledger.h"
#include "files/input.h"
#include "model/forgotten.h"
#include "model/rejects.h"
#include "sql/sql.h"

namespace tidemark {
namespace {

/// Adds a column that names what differs from the row before, apart from the `ignored` columns.
void add_changed_column(Report& report, const Names& ignored) {
  for (std::size_t row = 0; row < report.rows.size(); ++row) {
    Names changed;
    for (std::size_t column = 0; row > 0 && column < report.columns.size(); ++column) {
      const std::string& name = report.columns[column];
      if (!contains(ignored, name) && report.rows[row][column] != report.rows[row - 1][column]) {
        changed.push_back(name);
      }
    }
    report.rows[row].push_back(changed.empty() ? Cell{} : Cell::of(join(changed)));
  }
  report.columns.emplace_back(contains(report.columns, "changed") ? "_changed" : "changed");
}

}  // namespace

Report status(const Project& project, Progress& progress) {
  Report report{.columns = {"name", "kind", "status", "last_run", "run_at", "position", "rows",
                            "rejects", "error"}};
  Rows known;
  if (warehouse_exists(project)) {
    const auto db = open_warehouse(project, Access::Read, progress);
    if (is_set_up(*db)) {
      known = to_rows(
          *db->query(fmt::format("SELECT {} FROM tidemark.tasks", sql::list(report.columns))),
          project.zone);
    }
  }
  for (const Step& step : project.steps) {
    const auto found = std::ranges::find_if(
        known, [&](const Row& row) { return same_name(row[0].text, step.name.text); });
    report.rows.push_back(
        found != known.end() ? *found
                             : Row{Cell::of(step.name.text), Cell::of(step.kind), Cell::of("new")});
    report.rows.back().resize(report.columns.size());
    if (found != known.end()) known.erase(found);
  }
  for (Row& row : known) row[2] = Cell::of("left over");
  report.rows.append_range(known);
  return report;
}

Report history(const Project& project, const std::string& name, const Names& key,
               Progress& progress) {
  const Step& step = project.step(name);
  const auto* dimension = step.as<DimensionSpec>();
  const auto db = open_warehouse(project, Access::Read, progress);
  const Ledger ledger(*db, project);
  const State* state = ledger.standings.find(step.name.text);
  if (state == nullptr)
    throw Error(Fault::Data, name + " has not been loaded", "Load it first: tidemark run");
  if ((dimension == nullptr && !state->has_journal()) || state->is_bag()) {
    throw Error(Fault::Usage, name + " keeps no history by key",
                "Name a dimension, or a feed or table with a key.");
  }
  const Stream rows = db->query(fmt::format(
      "SELECT * FROM {}{} WHERE {} ORDER BY {}", dimension == nullptr ? "changes." : "",
      sql::quote(step.name.text), has_key(db->dialect(), pick(state->columns, state->key), key),
      dimension == nullptr ? "_at, _run" : sql::quote(state->dimension.valid_from)));
  Report report{.columns = names_of(rows->columns()), .rows = to_rows(*rows, project.zone)};
  if (report.rows.empty()) {
    throw Error(Fault::Data, fmt::format("{} has nothing with the key {}", name, join(key)),
                fmt::format("Look its {} up with `tidemark sql`.", join(state->key)));
  }
  add_changed_column(report, dimension == nullptr
                                 ? Names{"_at", "_change", "_run"}
                                 : Names{dimension->surrogate_key.text, dimension->names.valid_from,
                                         dimension->names.valid_to, dimension->names.version,
                                         dimension->names.is_current});
  return report;
}

void query(const Project& project, const std::string& select,
           const std::function<void(RowStream&)>& consume, Progress& progress) {
  const auto db = open_warehouse(project, Access::Read, progress);
  is_set_up(*db);
  consume(*db->query(select));
}

std::string raw_rejects(const Project& project, const std::string& name, const std::string& file,
                        Progress& progress) {
  const auto* feed = name.empty() ? nullptr : project.step(name).as<FileFeedSpec>();
  if (feed == nullptr) throw Error(Fault::Usage, "--raw needs the name of a feed that reads files");
  const std::string of_feed = fmt::format("FROM {} WHERE name = {}", kRejectsTable,
                                          sql::literal(project.step(name).name.text));
  Rows rows;
  query(
      project,
      fmt::format(
          R"(SELECT opening, closing, "row", file {0} AND failed = (SELECT bool_or(failed) {0}) AND {1} ORDER BY file, line)",
          of_feed, file.empty() ? "TRUE" : "file = " + sql::literal(file)),
      [&](RowStream& found) { rows = to_rows(found, project.zone); }, progress);
  if (rows.empty()) return {};
  const Row& first = rows.front();
  Names texts;
  for (const Row& row : rows) {
    if (row[0] != first[0]) {
      throw Error(Fault::Usage,
                  fmt::format("{} and {} have different headers", first[3].text, row[3].text),
                  "Choose one with --file.");
    }
    texts.push_back(row[2].text);
  }
  const std::string& closing = first[1].text;
  const std::string text = first[0].text + join(texts, closing == "]" ? ",\n" : "\n") + "\n" +
                           (closing.empty() ? "" : closing + "\n");
  std::string_view rest = text;
  std::string encoded;
  Transcoder("UTF-8", feed->layout.encoding).convert(rest, encoded);
  return rest.empty() ? encoded : text;
}

std::string rejects_query(const Project& project, const std::string& name) {
  return fmt::format(
      "SELECT * FROM tidemark.rejects WHERE {} ORDER BY name, file, line, \"row\"",
      name.empty() ? "TRUE" : "name = " + sql::literal(project.step(name).name.text));
}

}  // namespace tidemark
