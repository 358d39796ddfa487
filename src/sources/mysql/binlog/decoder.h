#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/mysql/binlog/column_codec.h"

namespace tidemark::mysql {

struct EventHeader {
  static constexpr std::uint8_t kStartOfFile = 15;

  explicit EventHeader(LittleEndian& in);

  std::uint32_t time;
  std::uint8_t type;
  std::uint32_t server;
  std::uint32_t end;  ///< Its end in its file, without the high bits. 0 if it does not say.
};

/// Turns binlog events into recordings. It knows nothing of connections. Whatever may change a
/// table without saying how is noted as a gap. Malformed bytes throw an Error.
class BinlogDecoder {
 public:
  struct Listener {
    std::string schema;
    std::string table;
    Shape shape;        ///< When it begins to listen.
    Shape final_shape;  ///< After the last event.
    Recording* recording = nullptr;
  };

  /// From the next event on, which must begin a transaction.
  void add(Listener listener);
  void decode(std::string_view event);

 private:
  struct Table : Listener {
    std::optional<std::uint64_t> id;
    std::string map;                  // What `codecs` were made from.
    std::vector<ColumnCodec> codecs;  // None if its rows cannot be read.
    std::optional<std::int64_t> size_when_altered;
  };

  void begin(const EventHeader& header, LittleEndian body);
  void map_table(LittleEndian body);
  static void make_codecs(Table& table, LittleEndian map);
  void read_rows(std::uint8_t type, LittleEndian body);
  void read_statement(LittleEndian body);
  static void alter(Table& table);
  void note_gaps(const std::string& reason);

  std::vector<Table> tables_;
  bool has_checksums_ = false;
  bool is_only_prepared_ = false;
  Commit commit_;
  Image before_;
  Image after_;
};

}  // namespace tidemark::mysql
