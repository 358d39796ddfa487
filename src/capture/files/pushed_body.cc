#include "capture/files/pushed_body.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include "capture/files/file_rows.h"
#include "model/journal.h"

namespace tidemark {
namespace {

PushCounts examine(const Project& project, const Step& feed, const FileInput& input) {
  const auto& spec = std::get<FileFeedSpec>(feed.spec);
  PushedBody body(project, feed, {}, input);
  const Columns& columns = body.shape.columns;
  if (columns.empty()) throw input.error(0, "it has no fields", "Send CSV, JSON Lines or Parquet.");
  require_distinct(names_of(columns + journal_columns()) + Names{std::string(kRowNumber)},
                   feed.name);
  if (spec.rules.changed_at) std::ignore = spec.rules.changed_at->time_column(columns, input.name);
  PushCounts counts;
  while (const Batch batch = body.rows->next()) {
    counts.rows += batch->num_rows();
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
    : reader(open_reader(input)), shape(project, feed, held, input, reader->fields(), {}) {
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
