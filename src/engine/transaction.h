#pragma once

#include "base/probe.h"
#include "warehouse/warehouse.h"

namespace tidemark {

/// Rolls back unless it is committed. Every write to a warehouse happens inside one.
class Transaction {
 public:
  explicit Transaction(Warehouse& db) : db_(db) { begin(); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  ~Transaction() {
    if (open_) db_.rollback();
  }

  void commit() {
    probe("write.before_commit");
    db_.commit();
    open_ = false;
    probe("write.after_commit");
  }

  /// After commit(), for more work.
  void begin() {
    db_.begin();
    open_ = true;
    probe("write.begin");
  }

 private:
  Warehouse& db_;
  bool open_ = false;
};

}  // namespace tidemark
