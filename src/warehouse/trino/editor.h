#pragma once

#include <cstdint>
#include <string>

#include "warehouse/trino/overlay.h"
#include "warehouse/trino/scratch.h"

namespace tidemark::trino {

/// Carries statements out on an overlay, and so changes no table that anybody reads.
class Editor {
 public:
  /// Unless it `keeps_rows`, all tables stay empty, and it needs no scratch tables.
  Editor(Client& client, Catalog& catalog, Scratch& scratch, const Dialect& dialect,
         bool keeps_rows)
      : client_(client),
        catalog_(catalog),
        scratch_(scratch),
        dialect_(dialect),
        keeps_rows_(keeps_rows) {}

  Overlay overlay;

  /// Any but CREATE SCHEMA. Returns the number of rows, or may guess it unless it `counts`.
  std::int64_t execute(const Statement& statement, bool counts = true);
  /// Warehouse::ingest(), into the target and columns of `insert`.
  std::int64_t ingest(const Statement& insert, const std::string& values, RowStream& rows);

 private:
  Translated translated(const std::string& query) { return translate(query, overlay, catalog_); }
  Draft& draft_of(const TableName& table);
  void tidy_up(const TableName& table);
  Stored counted(const std::string& select, const Draft& of_table);

  void create_table(const Statement& create);
  std::int64_t create_temporary(const Statement& create);
  void drop(const TableName& table);
  [[nodiscard]] std::string fitted(const Draft& draft, Names columns,
                                   const std::string& query) const;
  std::int64_t insert(const Statement& insert);
  std::int64_t change(const Statement& statement, bool counts);

  Client& client_;
  Catalog& catalog_;
  Scratch& scratch_;
  const Dialect& dialect_;
  bool keeps_rows_;
};

}  // namespace tidemark::trino
