#include "postgres/copy_stream.h"

#include "postgres/copy_decoder.h"

namespace tidemark::postgres {
namespace {

class CopyStream final : public RowStream {
 public:
  CopyStream(Connection& connection, const std::string& query, const Columns& columns)
      : connection_(connection), columns_(columns), decoder_(columns) {
    connection_.start_copy(query);
  }
  ~CopyStream() override { connection_.cancel_copy(); }

  [[nodiscard]] const Columns& columns() const override { return columns_; }

  Batch next() override {
    while (!decoder_.full()) {
      const std::string_view data = connection_.next_copy_data();
      if (data.empty()) break;
      decoder_.decode(data);
    }
    return decoder_.take();
  }

 private:
  Connection& connection_;
  Columns columns_;
  CopyDecoder decoder_;
};

}  // namespace

Stream copy_out(Connection& connection, const std::string& select, const Columns& columns) {
  return std::make_unique<CopyStream>(connection, select, columns);
}

}  // namespace tidemark::postgres
