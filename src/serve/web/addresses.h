#pragma once

#include <string>
#include <string_view>

namespace tidemark::serve {

struct Endpoint {
  std::string host;  ///< An IPv6 address has no brackets here.
  int port = 0;

  /// Reads `HOST:PORT`, or a port alone for loopback. Anything else is a usage error.
  static Endpoint parse(std::string_view text);
  [[nodiscard]] std::string text() const;
};

/// The host of `HOST` or `HOST:PORT`, in small letters and without brackets.
std::string host_of(std::string_view authority);

bool is_ip_address(const std::string& host);
/// Whether a name or an address can only mean this machine.
bool is_loopback(const std::string& host);

}  // namespace tidemark::serve
