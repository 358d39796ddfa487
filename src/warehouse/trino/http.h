#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

#include "warehouse/trino/address.h"

namespace tidemark::trino {

/// Requests to one coordinator, with the session's headers and login. A request that finds the
/// server busy or away is repeated. That is safe: a statement starts only with its first GET, and
/// a page can be fetched until the next one is.
class Http {
 public:
  Http(const Address& address, const Zone& zone, const std::string& source);

  // These return the body of a 200, and throw for any other answer.
  std::string post_statement(const std::string& statement);
  std::string get(const std::string& url);
  /// Tries once, and briefly.
  void cancel(const std::string& url) noexcept;

 private:
  std::string request(const char* method, const std::string& url, const std::string& body);
  CURLcode perform(const char* method, const std::string& url, const std::string& body,
                   long seconds);
  [[nodiscard]] Error failure(CURLcode code, long status) const;

  std::string server_;
  std::unique_ptr<CURL, void (*)(CURL*)> curl_;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_;
  std::string answer_;
};

}  // namespace tidemark::trino
