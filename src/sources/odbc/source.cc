#include "sources/odbc/source.h"

#include "rows/batch_builder.h"
#include "sources/odbc/catalogue.h"

namespace tidemark::odbc {
namespace {

class CursorStream final : public RowStream {
 public:
  CursorStream(const Connection& connection, const Spelling& spelling, const std::string& query,
               const Columns& columns)
      : cursor_(std::make_unique<Cursor>(connection)),
        spelling_(spelling),
        columns_(columns),
        builder_(columns) {
    cursor_->execute(query, columns);
  }

  [[nodiscard]] const Columns& columns() const override { return columns_; }

  Batch next() override {
    while (cursor_ && !builder_.full()) {
      if (const SpelledRow* row = cursor_->next()) {
        append_row(*row);
      } else {
        cursor_.reset();
      }
    }
    return builder_.finish();
  }

 private:
  void append_row(const SpelledRow& row) {
    std::size_t bytes = 0;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      const auto& [form, text] = row.at(index);
      arrow::ArrayBuilder& out = builder_.column(index);
      form == Spelled::Form::Null ? must(out.AppendNull())
                                  : spelling_.decode(text, columns_[index], out);
      bytes += text.size();
    }
    builder_.end_row(bytes);
  }

  std::unique_ptr<Cursor> cursor_;
  const Spelling& spelling_;
  Columns columns_;
  BatchBuilder builder_;
};

std::unique_ptr<Vendor> vendor_of(const Connection& connection) {
  const std::string system = connection.text_about(SQL_DBMS_NAME);
  if (system.contains("Microsoft SQL Server")) return sql_server(connection);
  return system.starts_with("Oracle") ? oracle(connection) : std::make_unique<Vendor>(connection);
}

class OdbcSource final : public Source {
 public:
  explicit OdbcSource(const SourceSpec& spec) : connection_(spec), vendor_(vendor_of(connection_)) {
    vendor_->prepare_session();
  }

  std::vector<Names> tables() override { return odbc::tables(connection_); }
  std::optional<Outline> outline(const Relation& relation) override {
    return odbc::outline(connection_, relation);
  }

  Relation describe(const FeedSpec& feed) override {
    return odbc::describe(connection_, *vendor_, feed);
  }
  void open_view(const std::vector<Relation>& /*relations*/) override { vendor_->open_view(); }

  Stream read(const std::string& query, const Columns& columns) override {
    return std::make_unique<CursorStream>(connection_, *vendor_, query, columns);
  }

  void execute(const std::string& statement) override { connection_.query(statement); }

  [[nodiscard]] const SourceSql& sql() const override { return *vendor_; }

  std::unique_ptr<Recorder> recorder(Capture method, const std::string& subscriber) override {
    return vendor_->recorder(method, subscriber);
  }

 private:
  Connection connection_;
  std::unique_ptr<Vendor> vendor_;
};

}  // namespace

std::unique_ptr<Source> connect(const SourceSpec& spec, Purpose /*purpose*/) {
  return std::make_unique<OdbcSource>(spec);
}

}  // namespace tidemark::odbc
