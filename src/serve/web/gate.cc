#include "serve/web/gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace tidemark::serve {
namespace {

/// Takes as long wherever the two differ.
bool is_secret(std::string_view given, std::string_view secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

/// Browsers send a host's cookies to all of its ports, so each server needs a name of its own.
std::string cookie_prefix(const HttpRequest& request) {
  return fmt::format("tidemark-{}=", fingerprint(request.header("host")));
}

}  // namespace

std::string random_secret() {
  std::random_device source("/dev/urandom");
  std::string secret;
  for (int word = 0; word < 6; ++word) secret += fmt::format("{:08x}", source());
  return secret;
}

Gate::Gate(std::string token, const std::string& listen_host, const Names& hosts)
    : token_(std::move(token)), hosts_{listen_host}, is_exposed_(!is_loopback(listen_host)) {
  for (const std::string& host : hosts) hosts_.push_back(host_of(host));
}

void Gate::refuse_forgeries(const HttpRequest& request) const {
  // Another site can make a name of its own lead here, but not a bare address.
  const std::string authority = request.header("host");
  const std::string host = host_of(authority);
  if (!is_loopback(host) && !contains(hosts_, host) && !(is_exposed_ && is_ip_address(host)))
    throw Refusal(403, "this server is not known by that name\nName it with `serve --host`.");
  if (!request.is_post) return;
  const std::string origin = request.header("origin");
  const std::string site = request.header("sec-fetch-site");
  if ((!origin.empty() && origin != "http://" + authority && origin != "https://" + authority) ||
      (!site.empty() && site != "same-origin"))
    throw Refusal(403, "another site has sent this request");
}

bool Gate::may_change(const HttpRequest& request) const {
  constexpr std::string_view kBearer = "bearer ";
  const std::string authorization = request.header("authorization");
  if (same_name(authorization.substr(0, kBearer.size()), kBearer))
    return is_secret(trim(authorization.substr(kBearer.size())), token_);
  // A cookie comes along by itself, so it counts only where the request says who sent it.
  if (request.is_post && request.header("origin").empty()) return false;
  const std::string session = cookie_prefix(request) + session_;
  return std::ranges::any_of(split(request.header("cookie"), ';'), [&](const std::string& cookie) {
    return is_secret(trim(cookie), session);
  });
}

bool Gate::may_read(const HttpRequest& request) const {
  const auto is_sent = [&](const char* header) { return request.headers.contains(header); };
  const bool is_relayed =
      std::ranges::any_of(std::array{"forwarded", "x-forwarded-for", "x-real-ip", "via"}, is_sent);
  return may_change(request) ||
         (is_loopback(request.peer) && is_loopback(host_of(request.header("host"))) && !is_relayed);
}

std::optional<std::string> Gate::sign_in(const HttpRequest& request,
                                         const std::string& token) const {
  if (!is_secret(trim(token), token_)) return std::nullopt;
  return fmt::format("{}{}; Path=/; HttpOnly; SameSite=Strict{}", cookie_prefix(request), session_,
                     request.header("origin").starts_with("https:") ? "; Secure" : "");
}

}  // namespace tidemark::serve
