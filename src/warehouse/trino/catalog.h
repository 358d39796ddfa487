#pragma once

#include <map>
#include <optional>
#include <string>

#include "warehouse/statement.h"
#include "warehouse/trino/client.h"

namespace tidemark::trino {

/// The tables and views that the warehouse has. Trino is asked once, since only the holder of the
/// lease changes them.
class Catalog {
 public:
  struct Entry {
    bool is_view = false;
    Columns columns;         ///< Empty until they are needed.
    std::string definition;  ///< A view's, likewise.
  };

  Catalog(Client& client, const Address& address) : client_(client), address_(address) {}

  /// The table that the model calls so. Private names keep to what every metastore allows.
  [[nodiscard]] TableName locate(const TableName& table) const;
  /// With its catalog, so that no WITH can hide it.
  [[nodiscard]] std::string qualified(const TableName& located) const;
  /// The same for a table in the private schema.
  [[nodiscard]] std::string private_name(const std::string& name) const;

  /// Compares located names as Trino does.
  struct Order {
    bool operator()(const TableName& left, const TableName& right) const;
  };
  using Entries = std::map<TableName, Entry, Order>;

  Entries& entries();
  /// From now on, there is only what is put into entries().
  void pretend_to_be_empty() { entries_.emplace(); }
  void forget() { entries_.reset(); }

  const Columns& columns_of(const TableName& located);
  const std::string& definition_of(const TableName& located);

 private:
  Client& client_;
  const Address& address_;
  std::optional<Entries> entries_;
};

}  // namespace tidemark::trino
