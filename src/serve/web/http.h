// As much of HTTP as the site needs, so that only one file has to include the library.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>

#include "serve/web/addresses.h"

namespace httplib {
class Server;
}

namespace tidemark::serve {

inline constexpr std::size_t kLargestBody = std::size_t{64} << 20;

using Fields = std::map<std::string, std::string>;

struct HttpRequest {
  using Sink = std::function<void(std::string_view)>;

  bool is_post = false;
  std::string path;
  std::string peer;  ///< Its IP address.
  Fields parameters;
  Fields headers;  ///< By names in small letters.
  /// Streams the body, once. Throws a Refusal if it is cut short or has more than `most` bytes.
  std::function<void(std::size_t most, const Sink&)> read_body;

  // Empty if there is none.
  [[nodiscard]] std::string parameter(const std::string& name) const;
  [[nodiscard]] std::string header(const std::string& name) const;
};

struct HttpResponse {
  int status = 200;
  std::string type = "text/plain; charset=utf-8";
  std::string body;
  Fields headers;
};

/// Ends a request with this status.
struct Refusal : std::runtime_error {
  Refusal(int its_status, const std::string& message)
      : std::runtime_error(message), status(its_status) {}

  int status;
};

/// Listens from its construction to its destruction, which waits for the answers under way.
class HttpServer {
 public:
  /// Gets each GET and POST, on many threads at once.
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  /// Port 0 is any free one.
  HttpServer(Endpoint endpoint, Handler handler);
  ~HttpServer();

  [[nodiscard]] const Endpoint& endpoint() const { return endpoint_; }

 private:
  Endpoint endpoint_;
  Handler handler_;
  std::unique_ptr<httplib::Server> server_;
  std::jthread thread_;
};

std::string url_encoded(const std::string& text);
std::string url_decoded(const std::string& text);

}  // namespace tidemark::serve
