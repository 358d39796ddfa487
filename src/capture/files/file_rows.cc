#include "capture/files/file_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/forgotten.h"
#include "model/rejects.h"
#include "sql/sql.h"

namespace tidemark {

FileInput input_for(const FileFeedSpec& spec, const std::string& name, LocalFile file,
                    const Columns& held) {
  return {.name = name,
          .file = std::move(file),
          .layout = &spec.layout,
          .zone = spec.place.zone,
          .expected = FileColumns::expected(spec, held)};
}

Columns declared_fields(const FileFeedSpec& spec) {
  Columns fields;
  for (const FieldSpec& field : spec.layout.fields)
    fields.push_back({.name = field.name.text, .type = field.type});
  const auto is_declared = [&](const Word& name) {
    return find_column(fields, name.text) != nullptr;
  };
  return std::ranges::all_of(spec.rules.key, is_declared) ? fields : Columns{};
}

Stream renamed(Stream rows, const Columns& columns) {
  Columns named = rows->columns();
  for (std::size_t i = 0; i < named.size(); ++i)
    named[i].name = i < columns.size() ? columns[i].name : kChangeField;
  return generated(named, [rows = std::move(rows)] { return rows->next(); });
}

bool judges_changes(const FileFeedSpec& spec) {
  return spec.rules.deleted_when && spec.rules.deleted_when->mentions(kChangeField);
}

ChangeRules rules_of(const FileFeedSpec& spec) {
  ChangeRules rules = spec.rules;
  if (judges_changes(spec)) rules.deleted_when.reset();
  return rules;
}

std::string is_gone(Work& work, const FileFeedSpec& spec, const Columns& columns) {
  std::string condition = "FALSE";
  if (const auto& when = spec.rules.deleted_when; when && judges_changes(spec)) {
    if (work.state.is_bag()) {
      throw when->error(
          fmt::format("a condition on {} needs a key, to tell which row is meant", kChangeField),
          "Add `key`.");
    }
    condition = bind_condition(work, *when, columns + Columns{{.name = std::string(kChangeField)}},
                               work.name());
  }
  return fmt::format("coalesce(lower({}) = 'delete' OR {}, FALSE)", kChangeField, condition);
}

Temp list_rejects(Work& work, Rejects& rejects, const std::string& file) {
  const Names key = work.state.is_bag() ? Names{} : work.state.key;
  for (std::size_t i = 0; i < key.size(); ++i) rejects.columns[i].name = key[i];
  Temp listed = work.temp(*replayed(rejects.columns, std::move(rejects.batches)));
  const std::string key_text =
      key.empty() ? work.cast("NULL", {})
                  : fmt::format("CASE WHEN {} THEN {} END", sql::all(key, "{0} IS NOT NULL"),
                                work.dialect.json_object(pick(work.state.columns, key)));
  add_rejects(work, fmt::format("SELECT {}, __reason, __row, {}, __line, {}, {} FROM {}", key_text,
                                sql::literal(file), sql::literal(rejects.opening),
                                sql::literal(rejects.closing), listed.name));
  erase_forgotten_rejects(work);
  return listed;
}

}  // namespace tidemark
