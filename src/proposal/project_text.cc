#include "proposal/project_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "proposal/yaml_writer.h"

namespace tidemark::proposal {
namespace {

using yaml::scalar;

std::string type_name(const Type& type) {
  if (type.is(Kind::Text)) return "text";
  if (type.is_integer()) return "integer";
  return type.is(Kind::TimestampTz) ? "timestamptz" : fold_case(type.name());
}

std::string fields_of(const FileLayout& layout) {
  Names fields;
  for (const FieldSpec& field : layout.fields) {
    const std::string type = type_name(field.type);
    fields.push_back(scalar(field.name.text) + ": " +
                     (field.format.empty()
                          ? scalar(type)
                          : yaml::mapping({{"type", type}, {"format", field.format}})));
  }
  return yaml::braces(fields);
}

std::string take_of(Entries take) {
  for (auto& [name, source] : take) {
    if (name == source) source.clear();
  }
  return yaml::list(take);
}

class ProjectText {
 public:
  ProjectText(const Star& star, const Address& address)
      : star_(star), address_(address), source_(address.source.name.text) {}

  std::string write() {
    out_.comment(0,
                 "Proposed by `tidemark init` from keys, types and names. It runs as it is, and is "
                 "yours to edit: the next `tidemark run` applies an edit to the past as well.");
    write_settings();
    begin("feeds",
          "Each feed captures the changes of one table, as staging.NAME and changes.NAME.");
    for (const Feed& feed : star_.feeds) {
      if (feed.is_loaded) write(feed);
    }
    offer_other_feeds();
    write_all("tables", "These flatten linked tables into one.", star_.tables);
    if (!star_.dimensions.empty() || !star_.calendar.empty()) {
      begin("dimensions",
            "A change under `history` starts a new version, and older facts keep the old one. A "
            "change under `overwrite` is a correction of all versions.");
      for (const Dimension& dimension : star_.dimensions) write(dimension);
      if (!star_.calendar.empty()) write_calendar();
    }
    write_all("facts", "Each row points to the versions that were in force at its `time`.",
              star_.facts);
    write_all("rollups", "Only the months that a change touches are computed again.",
              star_.rollups);
    return out_.text();
  }

 private:
  void begin(std::string_view section, std::string_view explanation) {
    out_.blank_line();
    out_.comment(0, explanation);
    out_.entry(0, section);
  }

  void write_all(std::string_view section, std::string_view explanation, const auto& steps) {
    if (!steps.empty()) begin(section, explanation);
    for (const auto& step : steps) write(step);
  }

  void begin_step(const std::string& name, const Names& notes = {}) {
    if (!notes.empty()) out_.comment(1, join(notes, " "));
    out_.entry(1, name);
  }

  void word(std::string_view key, const std::string& text, std::string_view remark = {}) {
    if (!text.empty()) out_.entry(2, key, scalar(text), remark);
  }

  void names(std::string_view key, const Names& list) {
    if (!list.empty()) out_.entry(2, key, yaml::list(list));
  }

  void write_settings() {
    out_.blank_line();
    out_.entry(0, "warehouse", "warehouse.duckdb");
    out_.entry(0, "timezone", "UTC", "Of days, months, and times that have no zone.");
    out_.blank_line();
    out_.entry(0, "sources");
    out_.entry(1, source_, yaml::scalar_with_variables(address_.written),
               address_.missing_variable.empty() ? "" : "Export it: the URL holds a password.");
  }

  [[nodiscard]] std::string origin(const Feed& feed) const {
    Names path{source_};
    for (const std::string& part : feed.path) {
      path.push_back(part.contains('.') || part.contains('"') ? delimited(part, '"') : part);
    }
    return join(path, ".");
  }

  void write(const Feed& feed) {
    Names notes = feed.notes;
    if (!feed.secrets.empty())
      notes.push_back(fmt::format("Left out as passwords or tokens: {}.", join(feed.secrets)));
    if (!feed.bulk.empty()) notes.push_back(fmt::format("Left out as bytes: {}.", join(feed.bulk)));
    begin_step(feed.name, notes);
    feed.files ? write(*feed.files) : word("from", origin(feed));
    if (!feed.rename.empty()) out_.entry(2, "rename", yaml::mapping(feed.rename));
    names("key", feed.key);
    names("exclude", feed.secrets + feed.bulk);
    if (!feed.watermark.empty()) {
      word("capture", "watermark");
      word("watermark", feed.watermark);
      word("reconcile", "1d");
    }
    word("changed_at", feed.changed_at);
    if (feed.is_counted) word("deletes", "apply", "Or `keep`, if the source purges old rows.");
  }

  void write(const FileSet& files) {
    word("source", source_);
    files.patterns.size() == 1 ? word("files", files.patterns.front())
                               : names("files", files.patterns);
    if (!files.layout.header) out_.entry(2, "header", "false");
    if (!files.layout.fields.empty()) out_.entry(2, "fields", fields_of(files.layout));
    if (files.has_rejects) word("reject_limit", "unlimited");
  }

  /// Under each reason, the feeds that it holds back.
  void offer_other_feeds() {
    Names reasons;
    for (const Feed& feed : star_.feeds) {
      if (!feed.is_loaded && !contains(reasons, feed.use)) reasons.push_back(feed.use);
    }
    for (const std::string& reason : reasons) {
      out_.blank_line();
      out_.comment(1, "(" + reason + ")");
      for (const Feed& feed : star_.feeds) {
        if (feed.use == reason) offer(feed);
      }
    }
  }

  void offer(const Feed& feed) {
    Names entries{"from: " + scalar(origin(feed))};
    if (feed.files) entries = {"source: " + source_, "files: " + yaml::list(feed.files->patterns)};
    if (!feed.secrets.empty()) entries.push_back("exclude: " + yaml::list(feed.secrets));
    out_.offer(1, feed.name, yaml::braces(entries));
  }

  void write(const FlatTable& table) {
    begin_step(table.name, table.notes);
    word("from", table.from);
    out_.entry(2, "lookups");
    for (const Lookup& lookup : table.lookups) {
      Names entries{"from: " + scalar(lookup.from), "match: " + yaml::mapping(lookup.match),
                    "missing: keep"};
      if (!lookup.at.empty()) entries.push_back("at: " + scalar(lookup.at));
      entries.push_back("take: " + take_of(lookup.take));
      out_.item(3, yaml::braces(entries));
    }
  }

  void write(const Dimension& dimension) {
    begin_step(dimension.name);
    word("from", dimension.from);
    word("surrogate_key", dimension.surrogate_key);
    names("history", dimension.history);
    names("overwrite", dimension.overwrite);
    if (!dimension.names.empty()) out_.entry(2, "names", yaml::mapping(dimension.names));
  }

  void write_calendar() {
    begin_step(star_.calendar);
    out_.entry(2, "calendar", "{from: 2000-01-01, to: 2040-12-31}",
               "And any day that a fact uses.");
    word("surrogate_key", "date_sk");
  }

  void write(const Fact& fact) {
    begin_step(fact.name, fact.notes);
    word("from", fact.from);
    word("time", fact.time);
    if (!fact.roles.empty()) out_.entry(2, "dimensions");
    for (const auto& [surrogate_key, dimension, columns] : fact.roles) {
      out_.entry(3, surrogate_key, scalar(fmt::format("{}({})", dimension, join(columns))));
    }
    if (!fact.columns.empty()) out_.entry(2, "columns", yaml::list(fact.columns));
  }

  void write(const MonthlyRollup& rollup) {
    begin_step(rollup.name);
    word("from", rollup.from);
    word("every", "month");
    names("by", rollup.by);
    out_.entry(2, "measures", yaml::mapping(rollup.measures));
  }

  const Star& star_;
  const Address& address_;
  const std::string& source_;
  yaml::Writer out_;
};

}  // namespace

std::string project_text(const Star& star, const Address& address) {
  return ProjectText(star, address).write();
}

std::string_view starter_text() {
  return R"(# A starter. Put in your own tables and columns, then `tidemark check` and `tidemark run`.
# Or delete this file, and let `tidemark init URL` propose a star from your data.

warehouse: warehouse.duckdb
timezone: UTC  # Of days, months, and times that have no zone.

sources:
  # postgresql://USER@HOST/DATABASE, mysql://USER@HOST/DATABASE, sqlite:FILE or odbc:DSN=NAME
  shop: ${SHOP_URL}

# Each feed captures the changes of one table, as staging.NAME and changes.NAME.
feeds:
  customer:
    from: shop.customer
  sale:
    from: shop.sale
    deletes: apply  # Or `keep`, if the source purges old rows.
    # For a large table, with an index on the time at which each row was last written:
    # capture: watermark
    # watermark: updated_at

dimensions:
  customer_dim:
    from: customer
    surrogate_key: customer_sk
    history: [city]  # A change starts a new version, and older facts keep the old one.
    overwrite: [name]  # A change corrects all versions.
  date_dim:
    calendar: {from: 2000-01-01, to: 2040-12-31}
    surrogate_key: date_sk

# Each row points to the versions that were in force at its `time`.
facts:
  sale_fact:
    from: sale
    time: sold_at
    dimensions:
      customer_sk: customer_dim(customer_id)
      date_sk: date_dim(sold_at)
    columns: [amount]

rollups:
  sale_by_month:
    from: sale_fact
    every: month
    by: [customer_dim.city]
    measures: {amount: sum(amount), sale_count: count(*)}
)";
}

}  // namespace tidemark::proposal
