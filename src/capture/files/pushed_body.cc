#include "capture/files/pushed_body.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "capture/files/file_rows.h"
#include "model/journal.h"

namespace tidemark {
namespace {

bool has_field(const Columns& fields, std::string_view name) {
  return std::ranges::any_of(fields,
                             [&](const Column& each) { return same_field(each.name, name); });
}

/// A header must name all declared fields, unless it has kChangeField and no strange ones.
std::unique_ptr<FileReader> open_body(FileInput input, FileLayout& layout) {
  input.layout = &layout;
  try {
    return open_reader(input);
  } catch (const Error&) {
    std::vector<FieldSpec> declared = std::exchange(layout.fields, {});
    const Columns named = open_reader(input)->fields();
    std::erase_if(declared, [&](const auto& field) { return !has_field(named, field.name.text); });
    if (!has_field(named, kChangeField) || named.size() > declared.size() + 1) throw;
    layout.fields = declared;
    return open_reader(input);
  }
}

/// Those of the body, and the declared ones that it leaves out.
Columns fields_of(const FileReader& reader, const FileFeedSpec& spec, const FileLayout& layout) {
  if (layout.fields.size() == spec.layout.fields.size()) return reader.fields();
  Columns fields;
  for (const FieldSpec& field : spec.layout.fields)
    fields.push_back({.name = field.name.text, .type = field.type});
  return fields + Columns{{.name = std::string(kChangeField)}};
}

// A delete that is not understood would load as a row, and blank the values of its key.

void refuse_foreign_marks(const FileFeedSpec& spec, const PushedBody& body,
                          const FileInput& input) {
  if (spec.rules.deleted_when || body.shape.tells_changes || body.shape.key.empty()) return;
  const Names marks{"_delete", "_deleted", "__deleted", "_op", "__op"};
  for (const Column& column : body.shape.columns) {
    const auto is_it = [&](const FieldSpec& field) {
      return same_name(field.name.text, column.name);
    };
    if (!contains(marks, column.name) || std::ranges::any_of(spec.layout.fields, is_it)) continue;
    throw input.error(0, fmt::format("the field {} would delete nothing", column.name),
                      "Mark a delete with a field `_change` of 'delete', or say in `deleted_when` "
                      "what marks one. If it is an ordinary field, declare it in `fields`.");
  }
}

void refuse_unknown_changes(const Batch& batch, const FileInput& input) {
  const Names known{"", "insert", "update", "upsert", "delete"};
  const Batch changes = batch->SelectColumns({batch->num_columns() - 1}).ValueOrDie();
  for (const Row& row : to_rows(changes, input.zone)) {
    if (contains(known, row[0].text)) continue;
    throw input.error(
        0, fmt::format("a row's {} is {:?}", kChangeField, row[0].text),
        "Send insert, update or delete, or say in `deleted_when` what marks a delete.");
  }
}

PushCounts examine(const Project& project, const Step& feed, const FileInput& input) {
  const auto& spec = std::get<FileFeedSpec>(feed.spec);
  PushedBody body(project, feed, {}, input);
  const Columns& columns = body.shape.columns;
  if (columns.empty()) throw input.error(0, "it has no fields", "Send CSV, JSON Lines or Parquet.");
  require_distinct(names_of(columns + journal_columns()) + Names{std::string(kRowNumber)},
                   feed.name);
  if (spec.rules.changed_at) std::ignore = spec.rules.changed_at->time_column(columns, input.name);
  refuse_foreign_marks(spec, body, input);
  PushCounts counts;
  while (const Batch batch = body.rows->next()) {
    counts.rows += batch->num_rows();
    if (body.shape.tells_changes && !judges_changes(spec)) refuse_unknown_changes(batch, input);
    for (const std::string& name : body.shape.key) {
      const auto index = static_cast<int>(find_column(columns, name) - columns.data());
      if (batch->column(index)->null_count() > 0)
        throw input.error(0, fmt::format("a row has no {}", name), "Give each row its whole key.");
    }
  }
  counts.rejected = body.rejects.count;
  if (spec.reject_limit.allows(counts.rejected, counts.rows + counts.rejected)) return counts;
  const Row first = to_rows(body.rejects.batches.front(), input.zone).front();
  const std::size_t line = body.shape.key.size();
  throw input.error(first[line].integer(), first[line + 1].text,
                    fmt::format("{} of its rows cannot be loaded, more than reject_limit allows. "
                                "Nothing of it was kept.",
                                counts.rejected));
}

}  // namespace

PushedBody::PushedBody(const Project& project, const Step& feed, const Columns& held,
                       const FileInput& input)
    : layout(*input.layout),
      reader(open_body(input, layout)),
      shape(project, feed, held, input,
            fields_of(*reader, std::get<FileFeedSpec>(feed.spec), layout), {}) {
  Columns wanted = shape.wanted;
  if (!shape.tells_changes) wanted.push_back({.name = std::string(kChangeField)});
  rows = renamed(reader->read(wanted, shape.wanted_key, rejects), shape.columns);
}

PushCounts examine_push(const Project& project, const Step& feed, const LocalFile& body,
                        const std::string& extension) {
  FileInput input = input_for(std::get<FileFeedSpec>(feed.spec), "body" + extension, body, {});
  while (true) {
    try {
      return examine(project, feed, input);
    } catch (const NewField& field) {
      input.expected.push_back(field.name);
    }
  }
}

}  // namespace tidemark
