#pragma once

#include <optional>
#include <string>

#include "base/text.h"
#include "serve/web/http.h"

namespace tidemark::serve {

/// 192 bits, in hexadecimal.
std::string random_secret();

/// Who may do what. Reading is free on this machine; all else needs the token, as a bearer token
/// or through the cookie of a browser that has signed in with it.
class Gate {
 public:
  /// `hosts` are names, beside `listen_host` and those of loopback, that mean this server.
  Gate(std::string token, const std::string& listen_host, const Names& hosts);

  /// Refuses a request that is addressed to a foreign host, or that another site has sent.
  void refuse_forgeries(const HttpRequest& request) const;

  [[nodiscard]] bool may_change(const HttpRequest& request) const;
  [[nodiscard]] bool may_read(const HttpRequest& request) const;

  /// The value for Set-Cookie, if the token is right. It holds until the server stops.
  [[nodiscard]] std::optional<std::string> sign_in(const HttpRequest& request,
                                                   const std::string& token) const;

 private:
  std::string token_;
  std::string session_ = random_secret();
  Names hosts_;
  bool is_exposed_;
};

}  // namespace tidemark::serve
