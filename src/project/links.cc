#include "project/links.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "project/graph.h"

namespace tidemark {
namespace {

constexpr const char* kPlaces = "Files are at file:FOLDER, ftp://, ftps://, sftp:// or s3://.";

class Linker {
 public:
  Linker(const Project& project, Step& step) : project_(project), step_(step) {}

  void operator()(FeedSpec& feed) const {
    const SourceSpec& found = source(feed.source, false);
    feed.source.text = found.name.text;
    // A file cannot say that it is another database, so its path has to.
    if (found.system == SourceSpec::System::Sqlite) {
      step_.definition +=
          fingerprint(std::filesystem::proximate(found.location, project_.folder).string());
    }
  }
  void operator()(FileFeedSpec& feed) const { feed.place = place(feed.source); }

  void operator()(ExportSpec& spec) const {
    link(spec.from, {"feed", "table", "dimension", "fact", "rollup"});
    spec.place = place(spec.source);
    if (!spec.url) return;
    spec.place.name = step_.name;
    locate(spec.place, *spec.url, project_.folder);
    if (!spec.place.holds_files())
      throw spec.url->error("an export needs a place for files", kPlaces);
  }

  void operator()(TableSpec& table) const {
    link(table.from, {"feed", "table"});
    for (LookupSpec& lookup : table.lookups) link(lookup.from, {"feed", "table"});
  }

  void operator()(SqlTableSpec& table) const {
    for (Word& input : table.inputs) link(input, {"feed", "table", "dimension", "fact", "rollup"});
    // It would not run when that one changes.
    Word query = table.sql;
    std::erase(query.text, '"');
    for (const Step& other : project_.steps) {
      const std::string& name = other.name.text;
      const Names leads = other.kind == "feed" || other.kind == "table"
                              ? Names{"staging.", "changes."}
                              : Names{"from ", "join "};
      if (&other != &step_ && !contains(step_.inputs, name) &&
          std::ranges::any_of(leads,
                              [&](const auto& lead) { return query.mentions(lead + name); })) {
        throw query.error(fmt::format("the sql of {} reads {}", step_.name.text, name),
                          "Add that to its `inputs`.");
      }
    }
  }

  void operator()(DimensionSpec& dimension) const {
    link(dimension.from, {"feed", "table"});
    if (dimension.import)
      dimension.import->table.source.text = source(dimension.import->table.source, false).name.text;
  }
  void operator()(CalendarSpec& /*calendar*/) const {}

  void operator()(FactSpec& fact) const {
    link(fact.from, {"feed", "table"});
    for (Role& role : fact.roles) link(role.dimension, {"dimension"});
  }

  void operator()(RollupSpec& rollup) const {
    const auto* fact = link(rollup.from, {"fact", "feed", "table"}).as<FactSpec>();
    if (!rollup.time && (fact == nullptr || !fact->time)) {
      throw step_.name.error(fmt::format("rollup {} has no time to group by", step_.name.text),
                             "Add `time: COLUMN`.");
    }
  }

 private:
  [[nodiscard]] const SourceSpec& source(const Word& name, bool for_files) const {
    const auto names = project_.sources | std::views::keys | std::ranges::to<Names>();
    const SourceSpec& found = project_.sources.at(names[name.among(names, "source")]);
    if (found.unset || found.holds_files() == for_files) return found;
    throw name.error(fmt::format("source {} holds {}", name.text, for_files ? "tables" : "files"),
                     for_files ? kPlaces : "Read it with `source` and `files`.");
  }

  [[nodiscard]] SourceSpec place(const std::optional<Word>& name) const {
    if (name) return source(*name, true);
    return {
        .system = SourceSpec::System::Folder, .location = project_.folder, .zone = project_.zone};
  }

  const Step& link(Word& name, const Names& kinds) const {
    const Step& input = project_.step(name);
    if (!contains(kinds, input.kind)) {
      throw name.error(fmt::format("{} is a {}", name.text, input.kind),
                       fmt::format("Name a {} here.", join(kinds, " or a ")));
    }
    name.text = input.name.text;
    if (!contains(step_.inputs, name.text)) step_.inputs.push_back(name.text);
    return input;
  }

  const Project& project_;
  Step& step_;
};

/// Rows that are summed must not be left to defaults that give wrong totals for someone.
void require_explicit_choices(const Project& project, const Step& consumer, const Word& from) {
  const Step& input = project.step(from);
  if (const ChangeRules* rules = input.feed_rules(); rules != nullptr && !rules->deletes) {
    throw input.name.error(
        fmt::format("feed {} must say what a vanished row means, because {} {} counts its rows",
                    input.name.text, consumer.kind, consumer.name.text),
        "Add `deletes: apply` if it was cancelled, or `deletes: keep` if the source purges old "
        "rows.");
  }
  const auto* table = input.as<TableSpec>();
  if (table == nullptr) return;
  for (const LookupSpec& lookup : table->lookups) {
    if (consumer.kind == "fact" && !lookup.at && !lookup.says_latest) {
      throw lookup.from.error(
          fmt::format("the lookup in {} needs an 'at', because the rows of {} become facts",
                      lookup.from.text, input.name.text),
          "Add `at: COLUMN` for the values at that time, or `at: latest` to follow every change.");
    }
  }
  require_explicit_choices(project, consumer, table->from);
}

/// The step whose rows a fact or rollup counts, or else null.
const Word* counted_by(const Step& step) {
  if (const auto* fact = step.as<FactSpec>()) return &fact->from;
  if (const auto* rollup = step.as<RollupSpec>()) return &rollup->from;
  return nullptr;
}

/// The feeds that may take rows away from `step` without having said so.
StepNames silent_feeds(const Project& project, const Step& step) {
  if (const ChangeRules* rules = step.feed_rules())
    return rules->deletes ? StepNames{} : StepNames{step.name.text};
  if (const auto* table = step.as<TableSpec>())
    return silent_feeds(project, project.step(table->from));
  StepNames feeds;
  if (const auto* table = step.as<SqlTableSpec>(); table != nullptr && !table->rules.deletes) {
    for (const Word& input : table->inputs) feeds.merge(silent_feeds(project, project.step(input)));
  }
  return feeds;
}

}  // namespace

void locate(SourceSpec& source, const Word& url, const std::filesystem::path& folder) {
  using enum SourceSpec::System;
  static const std::map<std::string, SourceSpec::System> systems{{"postgresql", Postgres},
                                                                 {"postgres", Postgres},
                                                                 {"mysql", Mysql},
                                                                 {"mariadb", Mysql},
                                                                 {"sqlite", Sqlite},
                                                                 {"odbc", Odbc},
                                                                 {"file", Folder},
                                                                 {"ftp", Ftp},
                                                                 {"ftps", Ftp},
                                                                 {"sftp", Sftp},
                                                                 {"s3", S3}};
  const std::size_t colon = url.text.find(':');
  const auto system = systems.find(url.text.substr(0, colon));
  if (colon == std::string::npos || system == systems.end()) {
    throw url.error(fmt::format("source {} is of no known kind", source.name.text),
                    fmt::format("Write postgresql://USER@HOST/DATABASE, "
                                "mysql://USER@HOST/DATABASE, sqlite:FILE or odbc:DSN=NAME. {}",
                                kPlaces));
  }
  source.system = system->second;
  source.location = url.text;
  if (source.system == Sqlite || source.system == Folder) {
    source.location =
        folder / url.text.substr(colon + (url.text.substr(colon).starts_with("://") ? 3 : 1));
  }
}

void link_steps(Project& project) {
  std::set<std::string> names;
  for (const Step& step : project.steps) {
    if (!names.insert(fold_case(step.name.text)).second) {
      throw step.name.error(
          fmt::format("the name '{}' is used twice", step.name.text),
          "Give every feed, table, dimension, fact, rollup and export its own name.");
    }
  }
  for (Step& step : project.steps) std::visit(Linker(project, step), step.spec);
  std::ignore = running_order(project, all_steps(project));
  for (const Step& step : project.steps) {
    if (const Word* from = counted_by(step)) require_explicit_choices(project, step, *from);
  }
}

Names warnings_of_unsaid_deletes(const Project& project) {
  Names warnings;
  for (const Step& step : project.steps) {
    const Word* from = counted_by(step);
    const StepNames feeds =
        from == nullptr ? StepNames{} : silent_feeds(project, project.step(*from));
    if (feeds.empty()) continue;
    warnings.push_back(fmt::format(
        "{}: warning: through an SQL table, it loses the rows that vanish from {}\n"
        "Give that table, or each such feed, `deletes: apply` if they were cancelled. Give a feed "
        "`deletes: keep` if its source purges old rows.",
        step.name.text, join(Names(std::from_range, feeds))));
  }
  return warnings;
}

}  // namespace tidemark
