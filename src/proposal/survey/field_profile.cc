#include "proposal/survey/field_profile.h"

#include <algorithm>

#include "base/letters.h"
#include "files/dates.h"
#include "proposal/vocabulary.h"

namespace tidemark::proposal {
namespace {

std::vector<FieldSpec> numbers() {
  return {{.type = {.kind = Kind::BigInt}},
          {.type = Type::decimal(18, 2)},
          {.type = Type::decimal(18, 4)},
          {.type = Type::decimal(18, 8)},
          {.type = {.kind = Kind::Double}}};
}

/// A format comes first, so that it will also read a later 03/04/2025.
std::vector<FieldSpec> times() {
  std::vector<FieldSpec> specs;
  for (const std::string day : {"%d/%m/%Y", "%m/%d/%Y"}) {
    specs.push_back({.type = {.kind = Kind::Date}, .format = day});
    specs.push_back({.type = {.kind = Kind::Timestamp}, .format = day + " %H:%M"});
    specs.push_back({.type = {.kind = Kind::Timestamp}, .format = day + " %H:%M:%S"});
  }
  for (const Kind kind : {Kind::Date, Kind::Timestamp, Kind::TimestampTz})
    specs.push_back({.type = {.kind = kind}});
  return specs;
}

bool has_offset(std::string_view text) {
  WrittenTime written;
  return read_time(text, {}, written).empty() && written.offset;
}

/// A reader takes much that suggests another type: `007` and `1.00` as integers, `F` as false.
bool is_typical(std::string_view text, const FieldSpec& spec) {
  const Type& type = spec.type;
  if (type.is_number()) {
    const bool is_padded = text.size() > 1 && text[0] == '0' && text[1] != '.' && text[1] != ',';
    if (is_padded || text.starts_with('+')) return false;
    if (type.is_integer()) return parse_number(text).has_value();
    // A float would round a long identifier.
    return !type.is_float() || text.find_first_of(".,") != std::string_view::npos ||
           text.size() <= std::numeric_limits<double>::digits10;
  }
  if (type.is(Kind::Boolean)) return text.size() > 1;
  if (type.is(Kind::Date) && text.contains(':')) return false;
  if (!spec.format.empty()) {
    const std::string_view day = text.substr(0, text.find(' '));
    return day.size() > 5 && day[day.size() - 5] == '/';
  }
  return !type.is(Kind::Timestamp) || !has_offset(text);
}

/// Such as `$5.00` or `1/25/25`.
bool looks_like_figure(std::string_view text) {
  return std::ranges::count_if(text, is_digit) * 2 > std::ssize(text) &&
         text.find_first_of(".,/") != std::string_view::npos;
}

}  // namespace

FieldProfile::FieldProfile(const FileInput& input, const std::string& name) : name_(name) {
  if (names_code(name)) return;
  const std::vector<FieldSpec> truth{{.type = {.kind = Kind::Boolean}}};
  // 20250314 is both a number and a date.
  const bool is_time = names_time(name);
  for (const auto& specs : {is_time ? times() : numbers(), is_time ? numbers() : times(), truth}) {
    for (const FieldSpec& spec : specs) trials_.emplace_back(input, spec);
  }
}

void FieldProfile::add(std::string_view text) {
  text = trim_blanks(text);
  if (text.empty()) return;
  ++values_;
  if (looks_like_figure(text)) ++figures_;
  for (Trial& trial : trials_) {
    trial.holds = trial.holds && is_typical(text, trial.spec) &&
                  trial.reader.read({.text = text}).empty() && !trial.reader.has_mixed_marks();
  }
}

std::vector<const FieldSpec*> FieldProfile::survivors() const {
  std::vector<const FieldSpec*> specs;
  for (const Trial& trial : trials_) {
    if (trial.holds && values_ > 0) specs.push_back(&trial.spec);
  }
  return specs;
}

bool FieldProfile::is_ambiguous() const {
  const auto survives = [specs = survivors()](std::string_view start) {
    return std::ranges::any_of(specs,
                               [&](const auto* spec) { return spec->format.starts_with(start); });
  };
  return survives("%d") && survives("%m");
}

bool FieldProfile::is_near_miss() const {
  return !trials_.empty() && survivors().empty() && figures_ * 2 > values_;
}

FieldSpec FieldProfile::spec() const {
  const std::vector<const FieldSpec*> specs = survivors();
  FieldSpec best = specs.empty() || is_ambiguous() ? FieldSpec{} : *specs.front();
  best.name.text = name_;
  return best;
}

}  // namespace tidemark::proposal
