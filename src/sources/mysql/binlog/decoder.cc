#include "sources/mysql/binlog/decoder.h"

#include <algorithm>
#include <ranges>

#include "project/word.h"

namespace tidemark::mysql {
namespace {

enum EventType : std::uint8_t {
  kQuery = 2,
  kLoadFile = 18,
  kTableMap = 19,
  kOldWrite = 23,
  kOldUpdate = 24,
  kOldDelete = 25,
  kIncident = 26,
  kWrite = 30,
  kUpdate = 31,
  kDelete = 32,
  kGtid = 33,
  kAnonymousGtid = 34,
  kPartialUpdate = 39,
  kCompressedTransaction = 40,
  kTaggedGtid = 42,
  kMariaDbGtid = 162,
  kFirstCompressed = 165,
  kLastFragment = 172
};

std::uint64_t read_count(LittleEndian& in) {
  const auto first = in.read<std::uint8_t>();
  if (first <= 251) return first;
  return in.read(first == 254 ? 8 : first - 250);
}

std::string_view take_name(LittleEndian& in) {
  const std::string_view name = in.take(in.read<std::uint8_t>());
  in.take(1);
  return name;
}

bool has_bit(std::string_view bitmap, std::size_t index) {
  return ((bitmap[index / 8] >> (index % 8)) & 1) != 0;
}

/// Takes the bitmap of the columns that rows have. True if that is all of them.
bool take_presence(LittleEndian& in, std::size_t columns) {
  const std::string_view bitmap = in.take((columns + 7) / 8);
  return std::ranges::all_of(std::views::iota(0UZ, columns),
                             [&](std::size_t index) { return has_bit(bitmap, index); });
}

void read_row(LittleEndian& in, std::vector<ColumnCodec>& codecs, bool is_there, Image& row) {
  row.clear();
  if (!is_there) return;
  const std::string_view nulls = in.take((codecs.size() + 7) / 8);
  for (std::size_t index = 0; index < codecs.size(); ++index) {
    has_bit(nulls, index) ? row.add(kNullValue) : codecs[index].read(in, row);
  }
}

/// The length of the comment or separator with which `text` begins.
std::size_t blank_at(std::string_view text) {
  if (text.starts_with("/*")) return std::min(text.find("*/", 1), text.size() - 2) + 2;
  if (text.starts_with("-- ") || text.starts_with('#'))
    return std::min(text.find('\n'), text.size());
  return static_cast<unsigned char>(text.front()) <= ' ' || text.front() == ';' ? 1 : 0;
}

/// The first few words of a statement, without comments or quotes.
Names first_words(std::string_view statement) {
  constexpr std::size_t kEnough = 3;
  Names words(1);
  while (!statement.empty() && words.size() <= kEnough) {
    const std::size_t blank = blank_at(statement);
    if (blank > 0 && !words.back().empty()) words.emplace_back();
    if (blank == 0 && statement.front() != '`' && statement.front() != '"')
      words.back() += statement.front();
    statement.remove_prefix(std::max(blank, 1UZ));
  }
  words.resize(kEnough);
  return words;
}

}  // namespace

EventHeader::EventHeader(LittleEndian& in)
    : time(in.read<std::uint32_t>()),
      type(in.read<std::uint8_t>()),
      server(in.read<std::uint32_t>()) {
  constexpr std::uint16_t kArtificial = 0x20;
  in.take(4);  // Its size.
  end = in.read<std::uint32_t>();
  if ((in.read<std::uint16_t>() & kArtificial) != 0) end = 0;
}

void BinlogDecoder::add(Listener listener) { tables_.push_back({std::move(listener)}); }

void BinlogDecoder::decode(std::string_view event) {
  constexpr std::size_t kChecksumSize = 4;
  LittleEndian in(event);
  const EventHeader header(in);
  if (header.type == EventHeader::kStartOfFile) {
    in.take(in.rest().size() - kChecksumSize - 1);
    has_checksums_ = in.read<std::uint8_t>() == 1;
    return;
  }
  const LittleEndian body(in.take(in.rest().size() - (has_checksums_ ? kChecksumSize : 0)));
  switch (header.type) {
    case kGtid:
    case kAnonymousGtid:
    case kTaggedGtid:
    case kMariaDbGtid: return begin(header, body);
    case kTableMap: return map_table(body);
    case kOldWrite:
    case kOldUpdate:
    case kOldDelete:
    case kWrite:
    case kUpdate:
    case kDelete:
    case kPartialUpdate: return read_rows(header.type, body);
    case kQuery: return read_statement(body);
    case kLoadFile: return note_gaps("a write was logged as a statement");
    case kIncident: return note_gaps("the server failed to log a change");
    default:
      if (header.type == kCompressedTransaction ||
          (header.type >= kFirstCompressed && header.type <= kLastFragment)) {
        note_gaps("a change was logged in compressed form");
      }
  }
}

void BinlogDecoder::begin(const EventHeader& header, LittleEndian body) {
  commit_ = {.id = commit_.id + 1, .at = Instant{std::chrono::seconds{header.time}}};
  is_only_prepared_ = false;
  if (header.type == kMariaDbGtid) {
    constexpr std::uint8_t kPreparedXa = 0x40;
    body.take(12);  // The GTID.
    is_only_prepared_ = (body.read<std::uint8_t>() & kPreparedXa) != 0;
  } else if (header.type != kTaggedGtid && body.rest().size() >= 49) {
    body.take(42);  // The GTID and a logical clock. The commit time follows, with a flag on top.
    commit_.at = instant_at(static_cast<std::int64_t>(body.read(7) & ((1ULL << 55) - 1)));
  }
}

void BinlogDecoder::map_table(LittleEndian body) {
  const std::uint64_t id = body.read(6);
  body.take(2);
  const std::string_view schema = take_name(body);
  const std::string_view name = take_name(body);
  for (Table& table : tables_) {
    if (table.schema == schema && table.table == name) {
      table.id = id;
      if (table.map != body.rest()) make_codecs(table, body);
    } else if (table.id == id) {
      table.id.reset();
    }
  }
}

void BinlogDecoder::make_codecs(Table& table, LittleEndian map) {
  table.map = map.rest();
  table.codecs.clear();
  const std::string_view types = map.take(read_count(map));
  LittleEndian metadata(map.take(read_count(map)));
  if (types.size() < table.shape.size()) return;
  // Hidden columns, such as those of an index on an expression, come last.
  Shape shape = table.shape;
  shape.resize(types.size());
  for (const auto& [type, column] : std::views::zip(types, shape)) {
    if (!table.codecs.emplace_back(type, metadata, column).is_readable())
      return table.codecs.clear();
  }
  table.recording->name_columns(shape | std::views::transform(&ColumnShape::name) |
                                std::ranges::to<Names>());
}

void BinlogDecoder::read_rows(std::uint8_t type, LittleEndian body) {
  const std::uint64_t id = body.read(6);
  body.take(2);
  if (type >= kWrite) body.take(body.read<std::uint16_t>() - 2UZ);
  const bool has_before = type != kOldWrite && type != kWrite;
  const bool has_after = type != kOldDelete && type != kDelete;
  for (Table& table : tables_) {
    if (table.id != id || is_only_prepared_) continue;
    LittleEndian in = body;
    const std::uint64_t columns = read_count(in);
    if (table.codecs.empty() || columns != table.codecs.size()) {
      table.recording->note_gap("the log has other columns or types than can be read");
    } else if (type == kPartialUpdate || !take_presence(in, columns) ||
               (has_before && has_after && !take_presence(in, columns))) {
      table.recording->note_gap("a change was logged without binlog_row_image = FULL");
    } else {
      while (!in.rest().empty()) {
        read_row(in, table.codecs, has_before, before_);
        read_row(in, table.codecs, has_after, after_);
        table.recording->add_change(commit_, before_, after_);
      }
    }
  }
}

void BinlogDecoder::read_statement(LittleEndian body) {
  body.take(8);  // Its thread and duration.
  const std::size_t schema_size = body.read<std::uint8_t>();
  body.take(2);  // An error code.
  body.take(body.read<std::uint16_t>());
  const std::string schema(body.take(schema_size));
  body.take(1);
  if (body.rest() == "BEGIN" || body.rest() == "COMMIT") return;

  const Names words = first_words(body.rest());
  const std::string& verb = words[0];
  if (same_name(verb, "XA")) {
    // Its rows are logged when it is prepared, long before anyone can tell whether they count.
    is_only_prepared_ |= same_name(words[1], "START");
    if (same_name(words[1], "COMMIT")) note_gaps("an XA transaction was committed");
    return;
  }
  if (contains({"INSERT", "UPDATE", "DELETE", "REPLACE", "SELECT", "WITH", "ROLLBACK"}, verb)) {
    return note_gaps("a write was logged as a statement");
  }
  if (contains({"SAVEPOINT", "GRANT", "REVOKE", "ANALYZE", "OPTIMIZE", "FLUSH"}, verb)) return;
  std::string object = words[same_name(words[1], "TABLE") ? 2 : 1];
  if (!object.contains('.')) object = schema + "." + object;
  for (Table& table : tables_) {
    if (same_name(verb, "TRUNCATE") && object == table.schema + "." + table.table) {
      table.recording->add_truncation(commit_);
    } else if (const Word statement{.text = std::string(body.rest())};
               statement.mentions(table.table) &&
               (schema == table.schema || statement.mentions(table.schema))) {
      table.recording->note_gap("a statement may have altered the table");
      alter(table);
    }
  }
}

/// The shape is known only before the first such statement and after the last.
void BinlogDecoder::alter(Table& table) {
  if (table.size_when_altered) table.recording->retract(*table.size_when_altered);
  if (table.shape != table.final_shape) table.size_when_altered = table.recording->size();
  table.shape = table.final_shape;
  table.map.clear();
}

void BinlogDecoder::note_gaps(const std::string& reason) {
  for (const Table& table : tables_) table.recording->note_gap(reason);
}

}  // namespace tidemark::mysql
