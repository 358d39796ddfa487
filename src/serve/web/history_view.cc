#include <fmt/format.h>

#include <ranges>

#include "serve/web/standing.h"
#include "serve/web/views.h"
#include "serve/web/wording.h"

namespace tidemark::serve {
namespace {

Json value_of(const Cell& cell) { return cell.null() ? Json{} : Json(shortened(cell.text, 300)); }

std::string time_text(Instant time, const Zone& zone) {
  if (time <= kBeginning) return "From the beginning";
  return format_time(WallTime{floor<std::chrono::seconds>(zone.wall_time(time))}, ' ');
}

Json version_heading(const Record& version, const Bookkeeping& names, const Zone& zone) {
  const Instant from = instant_in(version[names.valid_from]).value_or(kBeginning);
  const Instant to = instant_in(version[names.valid_to]).value_or(kEnd);
  std::string state = version[names.is_current].truth() ? "current" : "past";
  if (version[names.is_inferred].truth()) state = "inferred";
  if (version[names.is_deleted].truth()) state = "deleted";
  return {
      {"when", time_text(from, zone)},
      {"title", "Version " + version[names.version].text},
      {"state", state},
      {"lasted", from > kBeginning && to < kEnd ? Json("for " + length_text(to - from)) : Json{}}};
}

Json change_heading(const Record& change, const Zone& zone) {
  return {{"when", time_text(instant_in(change["_at"]).value_or(kBeginning), zone)},
          {"title", "Run " + change["_run"].text},
          {"state", change["_change"].text},
          {"lasted", nullptr}};
}

}  // namespace

Json history_view(const Report& history, const Step& step, const Zone& zone) {
  Json entries = Json::array();
  if (history.rows.empty()) return entries;
  const auto* dimension = step.as<DimensionSpec>();
  Names in_heading{"_at", "_change", "_run"};
  if (dimension != nullptr) {
    const Bookkeeping& names = dimension->names;
    in_heading = {names.valid_from, names.valid_to,   names.version,
                  names.is_current, names.is_deleted, names.is_inferred};
  }
  // The last column names what has changed, which the timeline shows in place.
  const Names columns = without({history.columns.begin(), history.columns.end() - 1}, in_heading);
  for (const auto [number, row] : history.rows | std::views::enumerate | std::views::reverse) {
    const Record now(history, row);
    const Record before(history, history.rows[number == 0 ? 0 : number - 1]);
    Json entry = dimension != nullptr ? version_heading(now, dimension->names, zone)
                                      : change_heading(now, zone);
    entry["values"] = Json::array();
    for (const std::string& column : columns) {
      const bool is_own_key = dimension != nullptr && column == dimension->surrogate_key.text;
      entry["values"].push_back({{"column", column},
                                 {"changed", now[column] != before[column] && !is_own_key},
                                 {"before", value_of(before[column])},
                                 {"now", value_of(now[column])}});
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace tidemark::serve
