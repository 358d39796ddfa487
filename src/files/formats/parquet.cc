#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>

#include "base/interrupt.h"
#include "files/field_reader.h"
#include "files/formats/formats.h"
#include "files/input.h"
#include "rows/batch_builder.h"
#include "rows/cells.h"

namespace tidemark {
namespace {

/// Nothing for a type that has no counterpart.
std::optional<Type> type_of(const arrow::DataType& type) {
  static const std::map<arrow::Type::type, Kind> kinds{
      {arrow::Type::BOOL, Kind::Boolean},          {arrow::Type::INT8, Kind::SmallInt},
      {arrow::Type::UINT8, Kind::SmallInt},        {arrow::Type::INT16, Kind::SmallInt},
      {arrow::Type::UINT16, Kind::Integer},        {arrow::Type::INT32, Kind::Integer},
      {arrow::Type::UINT32, Kind::BigInt},         {arrow::Type::INT64, Kind::BigInt},
      {arrow::Type::HALF_FLOAT, Kind::Real},       {arrow::Type::FLOAT, Kind::Real},
      {arrow::Type::DOUBLE, Kind::Double},         {arrow::Type::DATE32, Kind::Date},
      {arrow::Type::DATE64, Kind::Date},           {arrow::Type::TIME32, Kind::Time},
      {arrow::Type::TIME64, Kind::Time},           {arrow::Type::NA, Kind::Text},
      {arrow::Type::STRING, Kind::Text},           {arrow::Type::LARGE_STRING, Kind::Text},
      {arrow::Type::STRING_VIEW, Kind::Text},      {arrow::Type::BINARY, Kind::Blob},
      {arrow::Type::LARGE_BINARY, Kind::Blob},     {arrow::Type::BINARY_VIEW, Kind::Blob},
      {arrow::Type::FIXED_SIZE_BINARY, Kind::Blob}};
  if (kinds.contains(type.id())) return Type{.kind = kinds.at(type.id())};
  if (type.id() == arrow::Type::UINT64) return Type::decimal(20, 0);
  if (const auto* decimal = dynamic_cast<const arrow::DecimalType*>(&type)) {
    return Type::decimal(decimal->precision(), decimal->scale());
  }
  if (const auto* time = dynamic_cast<const arrow::TimestampType*>(&type)) {
    return Type{.kind = time->timezone().empty() ? Kind::Timestamp : Kind::TimestampTz};
  }
  if (const auto* coded = dynamic_cast<const arrow::DictionaryType*>(&type))
    return type_of(*coded->value_type());
  if (const auto* extension = dynamic_cast<const arrow::ExtensionType*>(&type)) {
    if (extension->extension_name() == "arrow.uuid") return Type{.kind = Kind::Uuid};
    return extension->extension_name() == "arrow.json" ? Type{.kind = Kind::Json}
                                                       : type_of(*extension->storage_type());
  }
  if (type.id() != arrow::Type::LIST && type.id() != arrow::Type::LARGE_LIST) return std::nullopt;
  auto list = type_of(*type.field(0)->type());
  if (!list || list->kind == Kind::Uuid || std::exchange(list->list, true)) return std::nullopt;
  return list;
}

Rows cells_of(const std::shared_ptr<arrow::Array>& array) {
  const auto schema = arrow::schema({arrow::field("", array->type())});
  return to_rows(arrow::RecordBatch::Make(schema, array->length(), {array}), Zone{});
}

/// The slow way, for UUIDs and for types that have no counterpart.
std::shared_ptr<arrow::Array> as_text(const std::shared_ptr<arrow::Array>& array, bool is_uuid) {
  arrow::StringBuilder builder;
  for (const Row& row : cells_of(array)) {
    must(row[0].null() ? builder.AppendNull()
                       : builder.Append(row[0].text.substr(is_uuid ? 2 : 0)));
  }
  return must(builder.Finish());
}

class Parquet final : public FileReader {
 public:
  explicit Parquet(FileInput input) : input_(std::move(input)), file_(unpacked(input_)) {
    parquet::ArrowReaderProperties properties;
    properties.set_batch_size(BatchBuilder::kMaxRows);
    properties.set_pre_buffer(false);
    properties.set_arrow_extensions_enabled(true);
    properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::ReaderProperties reading;
    reading.enable_buffered_stream();
    parquet::arrow::FileReaderBuilder builder;
    check(builder.OpenFile(file_.path, false, reading));
    check(builder.properties(properties)->Build(&reader_));
    check(reader_->GetSchema(&schema_));
    describe();
  }

  [[nodiscard]] const Columns& fields() const override { return fields_; }
  [[nodiscard]] Names key() const override { return note(kParquetKeyNote); }

  Stream read(const Columns& wanted, const Names& /*key*/, Rejects& /*rejects*/) override {
    Columns columns;
    for (const Column& column : wanted) {
      const Column* found = find_column(stored_, column.name);
      columns.push_back({.name = column.name, .type = found == nullptr ? Type{} : found->type});
    }
    auto batches = reader_->GetRecordBatchReader();
    check(batches.status());
    return generated(
        columns, [this, columns, schema = arrow_schema(columns), batches = *std::move(batches)] {
          throw_if_interrupted();
          Batch batch;
          check(batches->ReadNext(&batch));
          if (!batch) return batch;
          arrow::ArrayVector arrays;
          for (int i = 0; const Column& column : columns)
            arrays.push_back(convert(*batch, column, schema->field(i++)->type()));
          return arrow::RecordBatch::Make(schema, batch->num_rows(), std::move(arrays));
        });
  }

 private:
  void check(const arrow::Status& status) const {
    if (status.ok()) return;
    throw input_.error(0, "cannot be read as Parquet: " + status.message(),
                       "Check that it arrived whole.");
  }

  [[nodiscard]] Names note(std::string_view key) const {
    const auto notes = reader_->parquet_reader()->metadata()->key_value_metadata();
    return split(notes ? notes->Get(key).ValueOr("") : "", '\n');
  }

  void describe() {
    const Names noted = note(kParquetTypesNote);
    for (const auto& field : schema_->fields()) {
      Column column{.name = field->name(), .type = type_of(*field->type()).value_or(Type{})};
      stored_.push_back(column);
      if (stored_.size() <= noted.size() && column.type.kind == Kind::Text) {
        const Type meant = Type::parse(noted[stored_.size() - 1]);
        if (meant.kind != Kind::Other) column.type = meant;
      }
      fields_.push_back(column);
    }
    for (const FieldSpec& declared : input_.layout->fields) {
      const auto found = std::ranges::find_if(
          fields_, [&](const Column& each) { return same_field(each.name, declared.name.text); });
      if (found == fields_.end()) {
        throw input_.error(0, fmt::format("it has no field '{}'", declared.name.text),
                           suggest(declared.name.text, names_of(fields_)));
      }
      *found = {.name = declared.name.text, .type = declared.type};
      Column& stored = stored_[found - fields_.begin()];
      // A cast could round, so what is no mere widening is read as a text file's field would be.
      if (wider(stored.type, declared.type) != declared.type)
        reread_[declared.name.text] = &declared;
      stored = {.name = found->name,
                .type = reread_.contains(found->name) ? found->type : stored.type};
    }
  }

  [[nodiscard]] std::shared_ptr<arrow::Array> reread(
      const std::shared_ptr<arrow::Array>& array, const FieldSpec& declared,
      const std::shared_ptr<arrow::DataType>& type) const {
    const auto builder = must(arrow::MakeBuilder(type));
    FieldReader reader(input_, &declared);
    for (const Row& row : cells_of(array)) {
      const Cell& cell = row.front();
      const Complaint complaint = reader.read(
          {.text = cell.text,
           .form = cell.form == Cell::Form::Text ? Field::Form::Bare : Field::Form::Machine});
      if (!complaint.empty()) {
        throw input_.error(
            0, fmt::format("field {}: {:?} {}", declared.name.text, cell.text, complaint),
            "Declare another type for it, or none, and convert it in a table.");
      }
      reader.append(*builder);
    }
    return must(builder->Finish());
  }

  [[nodiscard]] std::shared_ptr<arrow::Array> convert(
      const arrow::RecordBatch& batch, const Column& column,
      const std::shared_ptr<arrow::DataType>& type) const {
    const auto index = find_name(names_of(stored_), column.name);
    if (!index) return must(arrow::MakeArrayOfNull(type, batch.num_rows()));
    std::shared_ptr<arrow::Array> array = batch.column(static_cast<int>(*index));
    if (const auto* extended = dynamic_cast<const arrow::ExtensionArray*>(array.get()))
      array = extended->storage();
    if (reread_.contains(column.name)) return reread(array, *reread_.at(column.name), type);
    if (column.type.is(Kind::Uuid))
      return as_text(must(arrow::compute::Cast(*array, arrow::binary())), true);
    if (!type_of(*array->type())) return as_text(array, false);
    auto options = arrow::compute::CastOptions::Safe();
    options.allow_time_truncate = std::ranges::contains(
        input_.layout->fields, column.name, [](const auto& field) { return field.name.text; });
    auto converted = arrow::compute::Cast(*array, type, options);
    if (converted.ok()) return *converted;
    throw input_.error(0, fmt::format("field {}: {}", column.name, converted.status().message()),
                       "To drop what is finer than a microsecond, declare the field in `fields`.");
  }

  FileInput input_;
  LocalFile file_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<arrow::Schema> schema_;
  std::map<std::string, const FieldSpec*> reread_;
  Columns stored_;  // As they are streamed.
  Columns fields_;  // As they are meant.
};

}  // namespace

std::unique_ptr<FileReader> open_parquet(const FileInput& input) {
  return std::make_unique<Parquet>(input);
}

}  // namespace tidemark
