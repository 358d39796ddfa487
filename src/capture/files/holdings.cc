#include "capture/files/holdings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sql/sql.h"

namespace tidemark {
namespace {

constexpr int kNoFile = 0;
constexpr int kFirstFile = 1;

}  // namespace

Temp take_heirs(Work& work, const Scope& orphans, const Inventory& inventory) {
  const Names& key = work.state.key;
  const std::string hidden = private_table(work.name(), "hidden");
  Temp heirs = work.temp(fmt::format(
      R"(SELECT * FROM (SELECT h.*, row_number() OVER (PARTITION BY {} ORDER BY {} DESC) AS __rank
                        FROM {} h JOIN {} f ON f.id = h.__file) h WHERE __rank = 1)",
      sql::list(key, "h.{0}"), work.dialect.bytewise("f.name"), orphans.of(hidden),
      inventory.table()));
  work.db.execute(fmt::format("DELETE FROM {} h USING {} r WHERE {}", hidden, heirs.name,
                              sql::equal(key + Names{"__file"}, "h", "r")));
  return heirs;
}

Holdings::Holdings(Work& work, FeedStore& store, const Inventory& inventory, bool keeps_rows)
    : work_(work),
      store_(store),
      inventory_(inventory),
      keeps_rows_(keeps_rows),
      owners_(private_table(work.name(), "owners")),
      hidden_(private_table(work.name(), "hidden")) {}

void Holdings::conform(const State& before) {
  const State& state = work_.state;
  const bool exist = before.capture.has_holdings && before.key == state.key;
  if (exist && before.columns == state.columns) return;
  work_.state.capture.has_holdings = true;
  const Column file{.name = "__file", .type = {.kind = Kind::Integer}};
  const Column gone{.name = "__gone", .type = {.kind = Kind::Boolean}};
  for (const auto& [table, columns] :
       {std::pair{owners_, pick(state.columns, state.key) + Columns{file}},
        std::pair{hidden_, state.columns + Columns{gone, file}}}) {
    Names values;
    for (const Column& column : columns) {
      const bool known =
          column == file || column == gone || find_column(before.columns, column.name) != nullptr;
      values.push_back(
          work_.dialect.try_cast(known ? sql::quote(column.name) : "NULL", column.type) + " AS " +
          sql::quote(column.name));
    }
    const Temp kept =
        exist ? work_.temp(fmt::format("SELECT {} FROM {}", join(values), table)) : Temp{};
    work_.create(table, columns);
    if (exist) work_.db.execute(fmt::format("INSERT INTO {} SELECT * FROM {}", table, kept.name));
  }
  if (exist || state.is_bag()) return;
  work_.db.execute(fmt::format("INSERT INTO {} SELECT {}, {} FROM {} r", owners_,
                               sql::list(state.key), kNoFile, store_.journal().mirror()));
}

/// The held rows with `__gone` and their `__file`.
std::string Holdings::owned(const Scope& scope) const {
  return fmt::format(
      "(SELECT j.*, j._change = {} AS __gone, coalesce(o.__file, {}) AS __file FROM {} j LEFT JOIN "
      "{} o ON {})",
      kDelete, kFirstFile, scope.of(store_.journal().mirror()), scope.of(owners_),
      sql::equal(work_.state.key, "j", "o"));
}

/// Whether `other` lacks the key of row `r`.
std::string Holdings::lacks(const std::string& other) const {
  return fmt::format("NOT EXISTS (SELECT 1 FROM {} o WHERE {})", other,
                     sql::equal(work_.state.key, "o", "r"));
}

void Holdings::hide(const std::string& rows) {
  if (keeps_rows_) return;  // Then no file ever gives up a key.
  work_.db.execute(fmt::format("INSERT INTO {} SELECT {}, __gone, __file FROM ({}) r", hidden_,
                               sql::list(names_of(work_.state.columns)), rows));
}

/// `file` is SQL over the rows of `keys`.
void Holdings::set_owners(const Temp& keys, const std::string& file) {
  const Names& key = work_.state.key;
  work_.db.prepare_search(owners_, key);
  work_.db.execute(fmt::format("DELETE FROM {} o USING {} r WHERE {}", owners_, keys.probe,
                               sql::equal(key, "o", "r")));
  work_.db.execute(fmt::format("INSERT INTO {0} SELECT {1}, {2} FROM {3} r WHERE {2} <> {4}",
                               owners_, sql::list(key), file, keys.name, kFirstFile));
}

void Holdings::take_bag(const FileRows& file) {
  const std::int64_t before = work_.state.head;
  Delivery delivery{.rows = file.rows, .may_delete = file.may_delete};
  if (!file.is_new) {
    delivery.covers =
        fmt::format("_row IN (SELECT _row FROM {} r WHERE __file = {})", owned({}), file.id);
  }
  store_.merge(delivery);
  if (file.id == kFirstFile) return;
  work_.db.execute(fmt::format("INSERT INTO {} SELECT _row, {} FROM {} r", owners_, file.id,
                               store_.journal().live_since(before)));
}

/// The rows that no later file stands over. The losers on both sides are put aside.
Temp Holdings::winners_of(const FileRows& file) {
  const std::vector<std::int64_t> later = inventory_.after(file.name);
  if (later.empty() && keeps_rows_) return file.rows;
  const Temp rivals = work_.temp(
      fmt::format("SELECT *, __file IN (-1{}{}) AS __stands FROM {} r WHERE __file NOT IN ({}, {})",
                  later.empty() ? "" : ", ", fmt::join(later, ", "),
                  owned({file.rows, work_.state.key}), file.id, kNoFile));
  if (rivals.rows == 0) return file.rows;
  hide(fmt::format("SELECT * FROM {} WHERE NOT __stands", rivals.name));
  if (later.empty()) return file.rows;
  const std::string wins = lacks(fmt::format("(SELECT * FROM {} WHERE __stands)", rivals.name));
  hide(fmt::format("SELECT *, {} AS __file FROM {} r WHERE NOT {}", file.id, file.rows.name, wins));
  return work_.temp(fmt::format("SELECT * FROM {} r WHERE {}", file.rows.name, wins));
}

void Holdings::take(const FileRows& file) {
  if (work_.state.is_bag()) return take_bag(file);
  if (!file.is_new) {
    work_.db.execute(fmt::format("DELETE FROM {} WHERE __file = {} AND NOT {}", hidden_, file.id,
                                 file.is_spared));
  }
  if (!file.is_new && file.may_delete && !keeps_rows_) {
    dropped_.push_back(
        {.file = file.id,
         .keys = work_.temp(fmt::format("SELECT {} FROM {} r WHERE __file = {} AND NOT {} AND {}",
                                        sql::list(work_.state.key), owned({}), file.id,
                                        file.is_spared, lacks(file.rows.name)))});
  }
  const Temp winners = winners_of(file);
  store_.merge({.rows = winners, .key_is_certain = true, .deleted = "__gone"});
  set_owners(winners, std::to_string(file.id));
}

void Holdings::finish() {
  const Names& key = work_.state.key;
  for (const auto& [file, keys] : std::exchange(dropped_, {})) {
    if (keys.rows == 0) continue;
    const Scope orphans = scope_of(
        work_, fmt::format("(SELECT * FROM {} r WHERE __file = {})", owned({keys, key}), file),
        key);
    const Temp heirs = take_heirs(work_, orphans, inventory_);
    store_.merge(
        {.rows = heirs,
         .covers = fmt::format("({0}) IN (SELECT {0} FROM {1})", sql::list(key), orphans.keys()),
         .deleted = "__gone"});
    set_owners(heirs, "__file");
  }
}

}  // namespace tidemark
