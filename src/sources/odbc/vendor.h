#pragma once

#include <memory>
#include <string>

#include "sources/odbc/cursor.h"
#include "sources/recorder.h"

namespace tidemark::odbc {

/// What differs between the systems behind drivers. As it stands, it uses only what ODBC itself
/// defines. An instant without an offset is in UTC.
class Vendor : public SourceSql, public Spelling {
 public:
  explicit Vendor(const Connection& connection);

  /// Makes the session's output independent of the server's settings.
  virtual void prepare_session();
  [[nodiscard]] virtual SourceColumn column_for(const Field& field) const;
  /// Whether the source's checksum can take rows of these fields.
  [[nodiscard]] virtual bool can_hash(const std::vector<Field>& /*fields*/) const { return true; }
  virtual void open_view();
  virtual std::unique_ptr<Recorder> recorder(Capture /*method*/,
                                             const std::string& /*subscriber*/) {
    return nullptr;
  }

  [[nodiscard]] std::string name(const std::string& identifier) const override;
  [[nodiscard]] std::string value(const SourceColumn& column, const Column& wanted) const override;
  [[nodiscard]] const sql::Digests* digests() const override { return nullptr; }

  void decode(std::string_view text, const Column& column, arrow::ArrayBuilder& out) const override;
  [[nodiscard]] std::string constant(std::string_view text,
                                     const SourceColumn& column) const override;

 protected:
  [[nodiscard]] std::string bound(const SourceColumn& stamp, Mark mark) const override;
  [[nodiscard]] const Connection& connection() const { return connection_; }

 private:
  const Connection& connection_;
  std::string system_;
  std::string quote_;
};

std::unique_ptr<Vendor> oracle(const Connection& connection);
std::unique_ptr<Vendor> sql_server(const Connection& connection);

}  // namespace tidemark::odbc
