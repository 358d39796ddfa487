#include "files/typed_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "files/field_reader.h"

namespace tidemark {
namespace {

constexpr std::size_t kNoSlot = std::string::npos;

const FieldSpec* declaration_of(const FileInput& input, std::string_view name) {
  const auto& fields = input.layout->fields;
  auto found =
      std::ranges::find_if(fields, [&](const auto& field) { return field.name.text == name; });
  if (found == fields.end()) {
    found = std::ranges::find_if(
        fields, [&](const auto& field) { return same_field(field.name.text, name); });
  }
  return found == fields.end() ? nullptr : &*found;
}

class TypedRows final : public FileReader {
 public:
  TypedRows(FileInput input, RecordOpener open) : input_(std::move(input)), records_(open(input_)) {
    if (records_->records_name_fields) sample(open);
    for (const std::string& slot : records_->slots) {
      const FieldSpec* declared = declaration_of(input_, slot);
      const bool counts = !contains(records_->latent, slot) || contains(input_.expected, slot);
      names_.push_back(declared != nullptr ? declared->name.text : slot);
      if (!counts) unexpected_.push_back(names_.size() - 1);
      if (counts)
        fields_.push_back(
            {.name = names_.back(), .type = declared != nullptr ? declared->type : Type{}});
    }
    // In whatever order the file has them, the declared fields come as they were declared.
    auto next = input_.layout->fields.begin();
    for (Column& field : fields_) {
      if (next == input_.layout->fields.end() || declaration_of(input_, field.name) == nullptr)
        continue;
      field = {.name = next->name.text, .type = next->type};
      ++next;
    }
  }

  [[nodiscard]] const Columns& fields() const override { return fields_; }

  Stream read(const Columns& wanted, const Names& key, Rejects& rejects) override {
    for (const Column& column : wanted) {
      const FieldSpec* declared = declaration_of(input_, column.name);
      const auto slot = std::ranges::find(names_, column.name);
      columns_.push_back(
          {.name = column.name, .type = declared != nullptr ? declared->type : Type{}});
      slots_.push_back(slot == names_.end() ? kNoSlot : slot - names_.begin());
      readers_.emplace_back(input_, declared);
    }
    for (const std::string& name : key)
      key_.push_back(std::ranges::find(columns_, name, &Column::name) - columns_.begin());
    rejects = {.columns =
                   pick(columns_, key) + Columns{{.name = "__line", .type = {.kind = Kind::BigInt}},
                                                 {.name = "__reason"},
                                                 {.name = "__row"}}};
    return generated(columns_, [this, &rejects, rows = BatchBuilder(columns_),
                                rejected = BatchBuilder(rejects.columns)] mutable {
      while (!rows.full() && records_->next(record_)) take(rows, rejected, rejects);
      if (Batch batch = rejected.finish()) rejects.batches.push_back(std::move(batch));
      rejects.opening = records_->opening;
      rejects.closing = records_->closing;
      refuse_mixed_marks();
      return rows.finish();
    });
  }

 private:
  /// Learns the fields from the first records.
  void sample(RecordOpener open) {
    constexpr int kSampledRecords = 1000;
    for (const FieldSpec& field : input_.layout->fields) records_->slots.push_back(field.name.text);
    for (int count = 0; count < kSampledRecords && records_->next(record_);) ++count;
    Names slots = records_->slots;
    for (const std::string& name : input_.expected) {
      if (std::ranges::none_of(slots, [&](const auto& slot) { return same_field(slot, name); }))
        slots.push_back(name);
    }
    records_ = open(input_);
    records_->slots = std::move(slots);
  }

  [[nodiscard]] Field field(std::size_t slot) const {
    return slot < record_.fields.size() ? record_.fields[slot] : Field{};
  }

  void require_known_fields() const {
    const auto require_empty = [&](std::size_t slot) {
      if (!trim_blanks(field(slot).text).empty()) throw NewField(records_->slots[slot]);
    };
    for (const std::size_t slot : unexpected_) require_empty(slot);
    for (std::size_t slot = names_.size(); slot < records_->slots.size(); ++slot)
      require_empty(slot);
  }

  void take(BatchBuilder& rows, BatchBuilder& rejected, Rejects& rejects) {
    constexpr std::size_t kShownBytes = 80;
    std::string& problem = record_.problem;
    if (problem.empty()) require_known_fields();
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < readers_.size(); ++i) {
      const Field value = record_.fields_in_place ? field(slots_[i]) : Field{};
      const Complaint complaint = readers_[i].read(value);
      bytes += value.text.size() + 8;
      if (!complaint.empty() && problem.empty()) {
        problem = fmt::format("field {}: {:?} {}", columns_[i].name,
                              value.text.substr(0, kShownBytes), complaint);
      }
    }
    if (problem.empty()) {
      for (std::size_t i = 0; i < readers_.size(); ++i) readers_[i].append(rows.column(i));
      return rows.end_row(bytes);
    }
    reject(rejected, rejects);
    problem.clear();
    record_.fields_in_place = true;
  }

  void reject(BatchBuilder& rejected, Rejects& rejects) {
    constexpr std::size_t kMostRejectedBytes = 500'000'000;
    const Origin origin = records_->origin();
    rejected_bytes_ += origin.raw.size();
    if (++rejects.count > kMostRejects || rejected_bytes_ > kMostRejectedBytes) {
      throw input_.error(
          origin.line,
          "the rejects exceed the limit of a million rows or 500 MB: " + record_.problem,
          "Check the feed's `fields` against the file.");
    }
    std::size_t column = 0;
    for (const std::size_t index : key_) readers_[index].append(rejected.column(column++));
    append<arrow::Int64Builder>(rejected.column(column++), origin.line);
    append<arrow::BinaryBuilder>(rejected.column(column++), record_.problem);
    append<arrow::BinaryBuilder>(rejected.column(column), origin.raw);
    rejected.end_row(origin.raw.size());
  }

  void refuse_mixed_marks() const {
    for (std::size_t i = 0; i < readers_.size(); ++i) {
      if (!readers_[i].has_mixed_marks()) continue;
      throw input_.error(
          0,
          fmt::format("field {} has decimal commas, and also values like 1.234", columns_[i].name),
          R"(Say which is the decimal mark, with `decimal: ","` or `decimal: "."`.)");
    }
  }

  FileInput input_;
  std::unique_ptr<RecordReader> records_;
  Record record_;
  Columns fields_;
  Names names_;                          // By slot, with the declared spelling.
  std::vector<std::size_t> unexpected_;  // Slots that are not among the fields.

  // By column of the stream.
  Columns columns_;
  std::vector<std::size_t> slots_;
  std::vector<FieldReader> readers_;
  std::vector<std::size_t> key_;
  std::size_t rejected_bytes_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> typed_rows(const FileInput& input, RecordOpener open) {
  return std::make_unique<TypedRows>(input, open);
}

}  // namespace tidemark
