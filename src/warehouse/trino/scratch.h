#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "files/places/place.h"
#include "warehouse/dialect.h"
#include "warehouse/trino/catalog.h"

namespace tidemark::trino {

/// Rows that stay as they are until clear().
struct Stored {
  std::string relation;  ///< It may follow FROM.
  std::int64_t rows = 0;
};

/// Trino has no temporary tables. A query's result goes to an Iceberg table in the private schema,
/// and a stream to Parquet files at the staging place, with a Hive table over them.
class Scratch {
 public:
  /// Its tables have `token` in their names.
  Scratch(Client& client, Catalog& catalog, const Dialect& dialect, const Address& address,
          std::string token);

  Stored store(const std::string& select);
  /// An infinite date or time throws a Misfit. If the stream throws, nothing is stored.
  Stored stage(RowStream& rows);

  void clear();
  /// Whether a run that was cut short has left tables in the private schema.
  bool has_leftovers();
  /// Removes all that such runs have left. Only for the holder of the lease.
  void sweep();

 private:
  std::int64_t write_files(RowStream& rows, const std::string& folder);
  void empty_folder(const std::string& folder);

  Client& client_;
  Catalog& catalog_;
  const Dialect& dialect_;
  const Address& address_;
  std::string token_;
  std::string prefix_;  // Of this warehouse's folders and Hive tables.
  std::string hive_schema_;
  std::unique_ptr<Place> place_;
  Names tables_;
  Names folders_;
  int count_ = 0;
};

}  // namespace tidemark::trino
