#include "serve/web/http.h"

#define CPPHTTPLIB_LISTEN_BACKLOG 256

#include <fmt/format.h>
#include <httplib.h>

#include "base/error.h"
#include "base/text.h"

namespace tidemark::serve {
namespace {

std::string value_in(const Fields& fields, const std::string& name) {
  const auto found = fields.find(name);
  return found == fields.end() ? "" : found->second;
}

Refusal too_large(std::size_t most) {
  return {413, fmt::format("the body is larger than {} bytes\nSend it in parts.", most)};
}

void read_body(const httplib::Request& in, const httplib::ContentReader& reader, std::size_t most,
               const HttpRequest::Sink& sink) {
  if (in.get_header_value_u64("Content-Length") > most) throw too_large(most);
  if (in.is_multipart_form_data() || in.has_header("Content-Encoding"))
    throw Refusal(415, "the body is a form, or is compressed\nSend the plain content.");
  std::size_t size = 0;
  const bool is_whole = reader([&](const char* data, std::size_t length) {
    size += length;
    if (size <= most) sink({data, length});
    return size <= most;
  });
  if (size > most) throw too_large(most);
  if (!is_whole) throw Refusal(400, "the body was cut short\nNothing of it was kept.");
}

void relay(const HttpServer::Handler& handler, const httplib::Request& in, httplib::Response& out,
           const httplib::ContentReader* reader) {
  HttpRequest request{.is_post = in.method == "POST",
                      .path = in.path,
                      .peer = in.remote_addr,
                      .parameters = {in.params.begin(), in.params.end()},
                      .read_body = [&](std::size_t most, const HttpRequest::Sink& sink) {
                        if (reader != nullptr) read_body(in, *reader, most, sink);
                      }};
  for (const auto& [name, value] : in.headers) request.headers.emplace(fold_case(name), value);
  HttpResponse response = handler(request);
  out.status = response.status;
  for (const auto& [name, value] : response.headers) out.set_header(name, value);
  out.set_content(std::move(response.body), response.type);
}

}  // namespace

std::string HttpRequest::parameter(const std::string& name) const {
  return value_in(parameters, name);
}

std::string HttpRequest::header(const std::string& name) const { return value_in(headers, name); }

HttpServer::HttpServer(Endpoint endpoint, Handler handler)
    : endpoint_(std::move(endpoint)),
      handler_(std::move(handler)),
      server_(std::make_unique<httplib::Server>()) {
  const auto without_body = [this](const httplib::Request& in, httplib::Response& out) {
    relay(handler_, in, out, nullptr);
  };
  server_->Get(".*", without_body).Post(".*", without_body);
  server_->Post(
      ".*", [this](const httplib::Request& in, httplib::Response& out,
                   const httplib::ContentReader& reader) { relay(handler_, in, out, &reader); });
  // Other methods are turned away before the library would read their bodies into memory.
  server_->set_pre_routing_handler([](const httplib::Request& in, httplib::Response& out) {
    const bool is_read = in.method == "GET" || in.method == "HEAD";
    if (in.method == "POST" || (is_read && !in.has_header("Transfer-Encoding") &&
                                in.get_header_value_u64("Content-Length") == 0))
      return httplib::Server::HandlerResponse::Unhandled;
    out.status = 405;
    return httplib::Server::HandlerResponse::Handled;
  });
  server_->set_expect_100_continue_handler([](const httplib::Request& in, httplib::Response& out) {
    if (in.get_header_value_u64("Content-Length") <= kLargestBody) return 100;
    out.set_content(too_large(kLargestBody).what(), "text/plain");
    return out.status = 413;
  });
  server_->set_payload_max_length(2 * kLargestBody).set_tcp_nodelay(true);
  // The library's own choice would let two servers share a port.
  server_->set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  // A connection that is kept alive keeps its thread.
  server_->new_task_queue = [] { return new httplib::ThreadPool(8, 256); };

  const int port = endpoint_.port == 0 ? server_->bind_to_any_port(endpoint_.host) : endpoint_.port;
  if (endpoint_.port == 0 ? port < 0 : !server_->bind_to_port(endpoint_.host, port)) {
    throw Error(Fault::Usage, "cannot listen on " + endpoint_.text(),
                "Another program may have that port. Choose one with --listen.");
  }
  endpoint_.port = port;
  thread_ = std::jthread([this] { server_->listen_after_bind(); });
  server_->wait_until_ready();
}

HttpServer::~HttpServer() { server_->stop(); }

std::string url_encoded(const std::string& text) { return httplib::encode_query_component(text); }
std::string url_decoded(const std::string& text) { return httplib::decode_query_component(text); }

}  // namespace tidemark::serve
