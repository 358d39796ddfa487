#include "model/work.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "sql/sql.h"

namespace tidemark {
namespace {

std::string table_for(std::string_view step, std::string_view purpose) {
  return fmt::format("{}.{}", kPrivateSchema, sql::quote(fmt::format("{}:{}", step, purpose)));
}

}  // namespace

std::string private_table(std::string_view step, TablePurpose purpose) {
  return table_for(step, purpose.name);
}

Names private_tables(std::string_view step) {
  Names tables;
  for (const std::string_view purpose : kTablePurposes) tables.push_back(table_for(step, purpose));
  return tables;
}

Counts& Counts::operator+=(const Counts& other) {
  added += other.added;
  changed += other.changed;
  deleted += other.deleted;
  return *this;
}

Work::Work(Warehouse& warehouse, const Project& of_project, const Step& of_step,
           const States& states, Orders given, State initial)
    : db(warehouse),
      dialect(warehouse.dialect()),
      project(of_project),
      step(of_step),
      orders(given),
      state(std::move(initial)),
      states_(states) {
  for (const std::string& other : step.inputs) follow(other, other);
}

const State* Work::find_state(const std::string& other) const { return states_.find(other); }

const State& Work::input(const std::string& other) const {
  if (const State* found = find_state(other)) return *found;
  throw Error(Fault::Data, other + " has not been loaded", "Run it first.");
}

void Work::follow(const std::string& other, const std::string& label) { followed_[label] = other; }

std::int64_t Work::position(const std::string& label) const {
  const auto found = state.positions.find(label);
  return found == state.positions.end() ? -1 : found->second;
}

bool Work::lost_track_of(const std::string& label) const {
  return position(label) < input(followed_.at(label)).floor;
}

bool Work::has_news_from(const std::string& label) const {
  return position(label) != input(followed_.at(label)).head;
}

bool Work::has_news() const {
  return std::ranges::any_of(followed_ | std::views::keys,
                             [&](const auto& label) { return has_news_from(label); });
}

bool Work::must_recompute() const {
  return orders.thorough || edited() ||
         std::ranges::any_of(step.inputs, [&](const auto& other) { return lost_track_of(other); });
}

std::string Work::new_temp_name() {
  return temps_.emplace_back(sql::quote(fmt::format("tidemark:{}", temps_.size())));
}

Temp Work::filled(const std::string& table, std::int64_t count) const {
  Temp temp{.name = table, .rows = count};
  temp.probe = temp.is_few() ? dialect.few(table) : table;
  return temp;
}

Temp Work::temp(const std::string& select) {
  const std::string table = new_temp_name();
  return filled(table, db.execute(fmt::format("CREATE TEMPORARY TABLE {} AS {}", table, select)));
}

Temp Work::temp(RowStream& stream) {
  const std::string table = new_temp_name();
  db.execute(fmt::format("CREATE TEMPORARY TABLE {} ({})", table, definitions(stream.columns())));
  return filled(table, db.ingest(table, "*", stream));
}

Rows Work::rows(const std::string& select) { return to_rows(*db.query(select), project.zone); }

Cell Work::value(const std::string& select) {
  const Rows found = rows(select);
  return found.empty() ? Cell{} : found[0][0];
}

void Work::create(const std::string& table, const Columns& columns) {
  db.execute(fmt::format("CREATE OR REPLACE TABLE {} ({})", table, definitions(columns)));
}

void Work::create_if_missing(const std::string& table, const Columns& columns) {
  db.execute(fmt::format("CREATE TABLE IF NOT EXISTS {} ({})", table, definitions(columns)));
}

std::string Work::definitions(const Columns& columns) const {
  Names parts;
  for (const Column& column : columns) {
    parts.push_back(sql::quote(column.name) + " " + dialect.type_name(column.type));
  }
  return join(parts);
}

std::string Work::cast(const std::string& value, const Type& type) const {
  return fmt::format("CAST({} AS {})", value, dialect.type_name(type));
}

std::string Work::nulls(const Columns& columns) const {
  Names parts;
  for (const Column& column : columns) {
    parts.push_back(cast("NULL", column.type) + " AS " + sql::quote(column.name));
  }
  return join(parts);
}

void Work::drop_temps() {
  for (const std::string& table : std::exchange(temps_, {})) db.execute("DROP TABLE " + table);
}

void Work::conclude() {
  drop_temps();
  state.definition = step.definition;
  state.run_at = micros(orders.now);
  state.positions.clear();
  for (const auto& [label, other] : followed_) state.positions[label] = input(other).head;
}

}  // namespace tidemark
