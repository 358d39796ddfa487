#include "sources/mysql/binlog/dump.h"

#include <mariadb_rpl.h>

namespace tidemark::mysql {

Dump::Dump(const SourceSpec& spec, const std::string& file, std::uint64_t offset)
    : connection_(spec, Purpose::Reading) {
  connection_.query(
      "SET @master_binlog_checksum = @@global.binlog_checksum, "
      "@source_binlog_checksum = @@global.binlog_checksum, @mariadb_slave_capability = 4");
  // Without a server id, it cannot displace a replica.
  const std::unique_ptr<MARIADB_RPL, void (*)(MARIADB_RPL*)> request(
      mariadb_rpl_init(connection_.handle()), mariadb_rpl_close);
  if (!request) connection_.fail();
  mariadb_rpl_optionsv(request.get(), MARIADB_RPL_FILENAME, file.c_str(), file.size());
  mariadb_rpl_optionsv(request.get(), MARIADB_RPL_START, offset);
  mariadb_rpl_optionsv(request.get(), MARIADB_RPL_FLAGS, MARIADB_RPL_BINLOG_DUMP_NON_BLOCK);
  if (mariadb_rpl_open(request.get()) != 0) connection_.fail();
}

/// The connector's own reader would decode each event as well, and not always correctly.
std::string_view Dump::next() {
  MYSQL* handle = connection_.handle();
  const unsigned long size = mysql_net_read_packet(handle);
  if (size == packet_error || size == 0) connection_.fail();
  const std::string_view packet(reinterpret_cast<const char*>(handle->net.read_pos), size);
  return packet.front() == '\0' ? packet.substr(1) : std::string_view{};
}

}  // namespace tidemark::mysql
