#include "files/header.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace tidemark {
namespace {

Names declared_names(const FileInput& input) {
  Names names;
  for (const FieldSpec& field : input.layout->fields) names.push_back(field.name.text);
  return names;
}

Names lacking(const Names& row, Names wanted) {
  std::erase_if(wanted, [&](const auto& name) {
    return std::ranges::any_of(row, [&](const auto& cell) { return same_field(cell, name); });
  });
  return wanted;
}

void limit_fields(const FileInput& input, std::size_t count) {
  if (count <= kMostFields) return;
  throw input.error(0, fmt::format("it has more than {} fields, which is the limit", kMostFields),
                    "Check `format` and `delimiter`.");
}

std::size_t filled(const Names& row) {
  return std::ranges::count_if(row, [](const auto& cell) { return !trim_blanks(cell).empty(); });
}

}  // namespace

UsualWidth::UsualWidth(const std::vector<Names>& all) {
  std::map<std::size_t, std::size_t> counts;
  for (const Names& row : all) ++counts[row.size()];
  for (const auto& [width, count] : counts) {
    if (count < rows) continue;
    fields = width;
    rows = count;
  }
}

std::optional<std::size_t> find_header(const FileInput& input, const std::vector<Names>& rows) {
  const Names declared = declared_names(input);
  const Names& wanted = declared.empty() ? input.expected : declared;
  for (std::size_t i = 0; i < rows.size() && !wanted.empty(); ++i) {
    if (lacking(rows[i], wanted).empty()) return i;
  }
  if (!declared.empty()) return std::nullopt;
  // A title is a single cell above a table. `,value` is a header: some programs name no index.
  const std::size_t width = UsualWidth(rows).fields;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t cells = filled(rows[i]);
    if (cells > 1 || (cells == 1 && (width == 1 || (rows[i].size() == 2 && rows[i][0].empty()))))
      return i;
  }
  const auto first = std::ranges::find_if(rows, filled);
  return first == rows.end() ? std::nullopt : std::optional<std::size_t>(first - rows.begin());
}

Error no_header(const FileInput& input, const std::vector<Names>& rows) {
  const Names declared = declared_names(input);
  const Names& closest = *std::ranges::min_element(rows, {}, [&](const Names& row) {
    return std::pair(lacking(row, declared).size(), filled(row) < 2);
  });
  const Names missing = lacking(closest, declared);
  if (missing.size() == declared.size()) {
    return input.error(
        0, fmt::format("no header names the fields {}", join(missing)),
        "Check `fields`, and `delimiter` or `sheet`. If it has no header, say `header: false`.");
  }
  return input.error(
      0, fmt::format("the header lacks '{}'", join(missing, "', '")),
      suggest(missing.front(),
              lacking(declared, closest).empty() ? closest : lacking(declared, closest)) +
          " Mend the file, or `fields`.");
}

void name_slots(const FileInput& input, const Names& header, RecordReader& reader) {
  limit_fields(input, header.size());
  for (const std::string& cell : header) {
    std::string name(trim_blanks(cell));
    if (name.empty())
      name = reader.latent.emplace_back(fmt::format("column{}", reader.slots.size() + 1));
    if (lacking(declared_names(input), {name}).empty() && lacking(reader.slots, {name}).empty()) {
      throw input.error(0, fmt::format("the header has '{}' twice", name), "Rename one of them.");
    }
    std::string distinct = name;
    for (int n = 2; contains(reader.slots, distinct); ++n) distinct = fmt::format("{}_{}", name, n);
    reader.slots.push_back(distinct);
  }
}

void number_slots(const FileInput& input, std::size_t width, RecordReader& reader) {
  reader.slots = declared_names(input);
  if (!reader.slots.empty()) return;
  limit_fields(input, width);
  while (reader.slots.size() < width)
    reader.slots.push_back(fmt::format("column{}", reader.slots.size() + 1));
}

}  // namespace tidemark
