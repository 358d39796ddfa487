#include "serve/web/addresses.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace tidemark::serve {

Endpoint Endpoint::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  const auto port = parse_number<std::uint16_t>(text.substr(colon + 1));
  if (!port) {
    throw Error(Fault::Usage, fmt::format("--listen '{}' is not an address", text),
                "Write it like 127.0.0.1:8433.");
  }
  const std::string host = colon == std::string_view::npos ? "" : host_of(text);
  return {.host = host.empty() ? "127.0.0.1" : host, .port = *port};
}

std::string Endpoint::text() const {
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

std::string host_of(std::string_view authority) {
  if (authority.starts_with('[')) return fold_case(authority.substr(1, authority.find(']') - 1));
  return fold_case(authority.substr(0, authority.find(':')));
}

bool is_ip_address(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

bool is_loopback(const std::string& host) {
  return host == "localhost" || host == "::1" ||
         (is_ip_address(host) && (host.starts_with("127.") || host.starts_with("::ffff:127.")));
}

}  // namespace tidemark::serve
