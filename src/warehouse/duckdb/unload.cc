#include "warehouse/duckdb/unload.h"

#include <fmt/format.h>

#include <cctype>

#include "rows/cells.h"
#include "sql/sql.h"
#include "warehouse/duckdb/dialect.h"
#include "warehouse/duckdb/session.h"

namespace tidemark::duckdb {
namespace {

/// A value as a file feed reads it back. Instants are in UTC.
std::string text_of(const Dialect& dialect, const Column& column) {
  std::string name = sql::quote(column.name);
  if (column.type.is(Kind::TimestampTz)) {
    return fmt::format("{} || CASE WHEN isfinite({}) THEN '+00:00' ELSE '' END",
                       dialect.digests(sql::Recipe::Md5).text(name, column.type), name);
  }
  if (column.type.list) name = fmt::format("to_json({})", name);
  if (column.type.is(Kind::Decimal) && column.type.precision == column.type.scale) {
    return dialect.digests(sql::Recipe::Md5)
        .text(name, column.type);  // With a zero before the point.
  }
  return fmt::format("CAST({} AS VARCHAR)", name);
}

/// DuckDB's own would have the quotes of the texts below it, and a row could be mistaken for it.
std::string header_of(const Columns& columns, const std::string& delimiter) {
  Names names;
  for (const Column& column : columns) {
    const bool is_plain = column.name.find_first_of(",;|\t\"\r\n") == std::string::npos;
    names.push_back(is_plain ? column.name : delimited(column.name, '"'));
  }
  return join(names, delimiter) + "\n";
}

std::string parquet_value(const Column& column) {
  const std::string name = sql::quote(column.name);
  // Parquet would keep an interval to the millisecond, and so large an integer as a double.
  if (column.type.kind == Kind::Interval) return name + "::VARCHAR";
  return column.type.name() == "HUGEINT" ? name + "::DECIMAL(38, 0)" : name;
}

std::string json_member(const Dialect& dialect, const Column& column) {
  const std::string name = sql::quote(column.name);
  const Type& type = column.type;
  std::string value = text_of(dialect, column);
  if (type.is_float()) {
    value =
        fmt::format("CASE WHEN isfinite({0}) THEN {1} ELSE '\"' || {1} || '\"' END", name, value);
  } else if (type.is_time()) {
    value = fmt::format("'\"' || replace({}, ' ', 'T') || '\"'", value);
  } else if (!type.is_number()) {
    value = fmt::format("json(to_json({}))::VARCHAR", name);
  }
  return fmt::format("{}, coalesce({}, 'null')", sql::literal(Cell::of(column.name).json() + ":"),
                     value);
}

/// As SQL/XML does, `_x0020_` stands for what a name cannot hold.
std::string element_name(std::string_view column) {
  std::string name;
  for (std::size_t i = 0; i < column.size(); ++i) {
    unsigned letter = static_cast<unsigned char>(column[i]);
    std::size_t size = 1;
    if (letter >= 0xC2 && letter <= 0xE2) {  // Up to U+2FFF, where symbols lie among the letters.
      size = letter >= 0xE0 ? 3 : 2;
      letter &= size == 3 ? 0x0F : 0x1F;
      for (const char next : column.substr(i + 1, size - 1)) letter = (letter << 6) | (next & 0x3F);
    }
    const bool is_letter =
        size == 1 ? letter > 0x7F || std::isalpha(static_cast<int>(letter)) != 0
                  : letter >= 0xC0 && letter < 0x2000 && letter != 0xD7 && letter != 0xF7;
    const bool may_follow =
        size == 1 && (std::isdigit(static_cast<int>(letter)) != 0 || letter == '-');
    const bool is_plain = is_letter || (may_follow && i > 0) ||
                          (letter == '_' && !column.substr(i).starts_with("_x"));
    name += is_plain ? std::string(column.substr(i, size)) : fmt::format("_x{:04X}_", letter);
    i += size - 1;
  }
  return name;
}

std::string xml_element(const Dialect& dialect, const Column& column) {
  const std::string tag = element_name(column.name);
  const std::string text = text_of(dialect, column);
  if (column.type.is_number() || column.type.is_time()) {
    return fmt::format("coalesce('<{0}>' || {1} || '</{0}>', '<{0}/>')", tag, text);
  }
  return fmt::format(
      R"(coalesce(CASE WHEN regexp_matches({1}, '[\x00-\x08\x0B\x0C\x0E-\x1F]') THEN error({2})
                       WHEN regexp_matches({1}, '^$|^[\s\xA0]|[\s\xA0]$') THEN '<{0} xml:space="preserve">' ELSE '<{0}>' END
           || replace(replace(replace(replace(replace({1}, '&', '&amp;'), '<', '&lt;'), '>', '&gt;'), chr(13), '&#13;'), chr(10), '&#10;')
           || '</{0}>', '<{0}/>'))",
      tag, text,
      sql::literal(column.name +
                   " holds a control character, which XML cannot. Export another format."));
}

}  // namespace

std::string unload_statement(const Dialect& dialect, const std::string& rows, const Unloading& how,
                             const std::filesystem::path& path) {
  const auto each = [&](auto item) {
    Names items;
    for (const Column& column : how.columns) items.push_back(item(column));
    return items;
  };
  constexpr std::array kPackings{"none", "gzip", "zstd"};
  const std::string text =
      fmt::format("FORMAT csv, COMPRESSION {}", kPackings.at(std::to_underlying(how.packing)));
  const std::string lines = text + ", HEADER false, QUOTE '', ESCAPE '', DELIMITER '\x01'";
  std::string values;
  std::string options;
  if (how.format == FileFormat::Parquet) {
    Names notes;
    for (const auto& [key, note] : how.notes)
      notes.push_back(sql::literal(key) + ": " + sql::literal(note));
    values = join(each([](const Column& column) {
      return parquet_value(column) + " AS " + sql::quote(column.name);
    }));
    options = "FORMAT parquet";
    if (!notes.empty()) options += fmt::format(", KV_METADATA {{{}}}", join(notes));
  } else if (how.format == FileFormat::Jsonl) {
    values = fmt::format(
        "concat('{{', {}, '}}')",
        join(each([&](const Column& column) { return json_member(dialect, column); }), ", ',', "));
    options = lines;
  } else if (how.format == FileFormat::Xml) {
    values =
        fmt::format("concat('<row>', {}, '</row>')",
                    join(each([&](const Column& column) { return xml_element(dialect, column); })));
    options =
        lines +
        ", PREFIX '<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<rows>\n', SUFFIX '\n</rows>\n'";
  } else {
    // Quotes tell a reader that the spaces around a text are meant.
    Names texts;
    values = join(each([&](const Column& column) {
      if (column.type.kind == Kind::Text) texts.push_back(column.name);
      return text_of(dialect, column) + " AS " + sql::quote(column.name);
    }));
    const std::string delimiter = how.tabs ? "\t" : ",";
    options = fmt::format("{}, HEADER false, DELIMITER '{}', PREFIX {}, SUFFIX '\n'", text,
                          delimiter, sql::literal(header_of(how.columns, delimiter)));
    if (!texts.empty()) options += fmt::format(", FORCE_QUOTE ({})", sql::list(texts));
  }
  return fmt::format("COPY (SELECT {} FROM {} r) TO {} ({}, USE_TMP_FILE false)", values, rows,
                     sql::literal(path.string()), options);
}

void unload_stream(RowStream& rows, Unloading how, const std::filesystem::path& path) {
  how.columns = rows.columns();
  Session session;
  session.execute("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'; SET threads = 2");
  session.execute_over(rows, [&](const std::string& incoming) {
    return unload_statement(*make_dialect(Zone{}), incoming, how, path);
  });
}

}  // namespace tidemark::duckdb
