#include "warehouse/postgres/rows.h"

#include <arrow/array/array_binary.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <ranges>

#include "postgres/copy_encoder.h"
#include "postgres/copy_stream.h"
#include "postgres/types.h"
#include "rows/batch_builder.h"
#include "sql/sql.h"

namespace tidemark::postgres {
namespace {

bool is_free_numeric(const Type& type) {
  return type.other.starts_with("numeric") && !type.other.ends_with("[]");
}

/// Nothing if no decimal holds all of the `numbers`.
std::shared_ptr<arrow::Array> as_decimals(const arrow::StringArray& numbers) {
  int whole = 1;
  int scale = 0;
  for (const auto& number : numbers) {
    if (!number) continue;
    if (number->find_first_of("NI") != std::string_view::npos) return nullptr;
    const auto point = static_cast<int>(std::min(number->find('.'), number->size()));
    whole = std::max(whole, point - (number->starts_with('-') ? 1 : 0));
    scale = std::max(scale, static_cast<int>(number->size()) - point - 1);
  }
  if (whole + scale > Type::kMaxPrecision) return nullptr;
  arrow::Decimal128Builder decimals(arrow::decimal128(Type::kMaxPrecision, scale));
  for (const auto& number : numbers) {
    arrow::Decimal128 value;
    std::int32_t own_scale = 0;
    if (number) must(arrow::Decimal128::FromString(*number, &value, nullptr, &own_scale));
    must(number ? decimals.Append(must(value.Rescale(own_scale, scale))) : decimals.AppendNull());
  }
  return must(decimals.Finish());
}

Batch with_decimals(Batch batch, const Columns& columns) {
  for (int i = 0; batch && i < batch->num_columns(); ++i) {
    if (!is_free_numeric(columns[i].type)) continue;
    if (const auto decimals = as_decimals(dynamic_cast<arrow::StringArray&>(*batch->column(i)))) {
      batch = must(batch->SetColumn(i, arrow::field(columns[i].name, decimals->type()), decimals));
    }
  }
  return batch;
}

/// The answer to a statement that cannot stand inside another, such as EXPLAIN.
Stream read_text(Session& session, const std::string& statement, Columns columns) {
  for (Column& column : columns) column.type = {};
  BatchBuilder builder(columns);
  for (const Names& row : session.query(statement)) {
    for (std::size_t i = 0; i < row.size(); ++i)
      append<arrow::StringBuilder>(builder.column(i), row[i]);
    builder.end_row(0);
  }
  return replayed(std::move(columns), {builder.finish()});
}

/// How COPY fills the columns of a table.
struct Filling {
  Names sent;
  std::vector<std::size_t> sources;  ///< For each of those, the number of an arriving column.
  Names constant;
  Names defaults;  ///< For each of those, the clause that makes its value the default.
};

/// Nothing unless each of `values` is a constant or a column as it arrives.
std::optional<Filling> filling_of(const Names& values, const Columns& arriving,
                                  const Columns& target) {
  Filling filling;
  for (const auto& [value, column] : std::views::zip(values, target)) {
    const sql::Tokens tokens(value);
    const auto used = std::ranges::find_if(
        arriving, [&](const Column& each) { return tokens.refers_to(each.name); });
    if (tokens.has("SELECT")) return std::nullopt;
    if (used == arriving.end()) {
      filling.constant.push_back(column.name);
      filling.defaults.push_back(
          fmt::format("ALTER {} SET DEFAULT ({})", sql::quote(column.name), value));
    } else if (tokens.size() == 1 && used->type == column.type) {
      filling.sent.push_back(column.name);
      filling.sources.push_back(used - arriving.begin());
    } else {
      return std::nullopt;
    }
  }
  return filling;
}

/// A stream that throws only ends the COPY, since an error would abort the transaction.
std::int64_t copy_in(Session& session, const std::string& into, RowStream& rows,
                     std::vector<std::size_t> sent, bool is_new, std::exception_ptr& failure) {
  Connection& connection = session.connection();
  session.execute(fmt::format("COPY {} FROM STDIN (FORMAT binary, FREEZE {})", into, is_new));
  const CopyEncoder encoder(rows.columns(), std::move(sent));
  const auto send = [&](std::string_view data) { connection.put_copy_data(data); };
  try {
    send(CopyEncoder::kHeader);
    while (const Batch batch = rows.next()) encoder.encode(batch, send);
    send(CopyEncoder::kTrailer);
  } catch (...) {
    failure = std::current_exception();
  }
  return connection.end_copy();
}

}  // namespace

Stream read_rows(Session& session, const std::string& select) {
  const Columns columns = session.describe(select);
  if (columns.empty() || !sql::Tokens(select)[0].is_one_of("select with values table ("))
    return read_text(session, select, columns);
  Names numbered;
  Names values;
  for (const Column& column : columns) {
    numbered.push_back(fmt::format("c{}", numbered.size()));
    values.push_back(fmt::format("CAST({} AS {})", numbered.back(), wire_type(column.type)));
  }
  const std::string typed = fmt::format("SELECT {} FROM {} r({})", join(values),
                                        sql::enclosed(session.respelled(select)), join(numbered));
  return generated(columns, [rows = copy_out(session.connection(), typed, columns)] {
    return with_decimals(rows->next(), rows->columns());
  });
}

Stream read_table(Session& session, const std::string& rows, Columns columns) {
  Names values;
  for (Column& column : columns) {
    std::string value = sql::quote(column.name);
    if (is_free_numeric(column.type)) {
      const Names scale = session.query(fmt::format(
          "SELECT coalesce(least(max(scale({0})), {1} - max(length(trunc(abs({0}))::text))), 0) "
          "FROM {2} r",
          value, Type::kMaxPrecision, rows))[0];
      column.type = Type::decimal(Type::kMaxPrecision, std::max(std::stoi(scale[0]), 0));
      value = fmt::format("CAST({} AS {})", value, type_name(column.type));
    }
    if (column.type.kind == Kind::Other) column.type = {};
    values.push_back(fmt::format("CAST({} AS {})", value, wire_type(column.type)));
  }
  return copy_out(session.connection(),
                  session.respelled(fmt::format("SELECT {} FROM {} r", join(values), rows)),
                  columns);
}

std::int64_t write_rows(Session& session, const Statement& insert, const std::string& values,
                        RowStream& rows, bool is_new) {
  const Columns& arriving = rows.columns();
  const Columns target = session.describe(
      fmt::format("SELECT {} FROM {}", insert.columns.empty() ? "*" : sql::list(insert.columns),
                  insert.target.sql()));
  const std::string table = insert.target.sql();
  const Names as_they_are = sql::items_of(sql::list(names_of(arriving)));
  const auto filling =
      filling_of(values == "*" ? as_they_are : sql::items_of(values), arriving, target);

  std::exception_ptr failure;
  std::int64_t count = 0;
  // A default costs the server less than a field, but to set one locks the table's readers out.
  if (filling && (is_new || filling->constant.empty())) {
    const auto alter = [&](const std::string& changes) {
      if (!changes.empty()) session.execute(fmt::format("ALTER TABLE {} {}", table, changes));
    };
    alter(join(filling->defaults));
    count = copy_in(session, fmt::format("{} ({})", table, sql::list(filling->sent)), rows,
                    filling->sources, is_new, failure);
    alter(sql::list(filling->constant, "ALTER {0} DROP DEFAULT"));
  } else {
    // COPY computes nothing, so the rows make a stop.
    const std::string stop = sql::quote("tidemark:incoming");
    Names definitions;
    std::vector<std::size_t> all;
    for (const Column& column : arriving) {
      definitions.push_back(sql::quote(column.name) + " " + type_name(column.type));
      all.emplace_back(all.size());
    }
    session.execute(fmt::format("CREATE TEMPORARY TABLE {} ({})", stop, join(definitions)));
    count = copy_in(session, stop, rows, std::move(all), true, failure);
    if (!failure)
      session.execute(fmt::format("INSERT INTO {} ({}) SELECT {} FROM {}", table,
                                  sql::list(names_of(target)), values, stop));
    session.execute("DROP TABLE " + stop);
  }
  if (failure) std::rethrow_exception(failure);
  return count;
}

}  // namespace tidemark::postgres
