#include "warehouse/trino/http.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/authorities.h"
#include "base/interrupt.h"

namespace tidemark::trino {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 2min;

std::size_t collect(char* data, std::size_t /*one*/, std::size_t size, void* answer) {
  static_cast<std::string*>(answer)->append(data, size);
  return size;
}

bool broke_off(CURLcode code) {
  return code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT ||
         code == CURLE_GOT_NOTHING || code == CURLE_PARTIAL_FILE || code == CURLE_SEND_ERROR ||
         code == CURLE_RECV_ERROR;
}

bool is_busy(long status) { return status == 429 || (status >= 502 && status <= 504); }

}  // namespace

Http::Http(const Address& address, const Zone& zone, const std::string& source)
    : server_(address.server),
      curl_(curl_easy_init(), curl_easy_cleanup),
      headers_(nullptr, curl_slist_free_all) {
  // Without that capability, times would be rounded to milliseconds. Most tables that tidemark
  // writes are gone within seconds, and not worth their statistics.
  for (const std::string& header : Names{
           "X-Trino-User: " + address.user, "X-Trino-Source: " + source,
           "X-Trino-Catalog: " + address.catalog, "X-Trino-Schema: " + address.schema,
           "X-Trino-Time-Zone: " + zone.name(), "X-Trino-Client-Capabilities: PARAMETRIC_DATETIME",
           fmt::format("X-Trino-Session: {}.collect_extended_statistics_on_write=false",
                       address.catalog),
           "Content-Type: text/plain; charset=utf-8", "Expect:"}) {
    if (header.find_first_of("\r\n") != std::string::npos)
      throw Error(Fault::Usage, "the URL of the warehouse has a line break", "Remove it.");
    headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
  }
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_.get());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR,
                   server_.starts_with("https") ? "https" : "http,https");
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer_);
  if (const std::string file = authorities(address.ca_file); !file.empty())
    curl_easy_setopt(curl, CURLOPT_CAINFO, file.c_str());
  if (!address.token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, address.token.c_str());
  } else if (!address.password.empty()) {
    curl_easy_setopt(curl, CURLOPT_USERNAME, address.user.c_str());
    curl_easy_setopt(curl, CURLOPT_PASSWORD, address.password.c_str());
  }
}

std::string Http::post_statement(const std::string& statement) {
  return request("POST", server_ + "/v1/statement", statement);
}

std::string Http::get(const std::string& url) { return request("GET", url, {}); }

void Http::cancel(const std::string& url) noexcept { perform("DELETE", url, {}, 2); }

CURLcode Http::perform(const char* method, const std::string& url, const std::string& body,
                       long seconds) {
  CURL* curl = curl_.get();
  answer_.clear();
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, seconds);
  curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
  if (!body.empty()) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  return curl_easy_perform(curl);
}

std::string Http::request(const char* method, const std::string& url, const std::string& body) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  for (std::chrono::milliseconds pause = 50ms;; pause = std::min(pause * 2, 2000ms)) {
    const CURLcode code = perform(method, url, body, 60);
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    if (code == CURLE_OK && status == 200) return std::move(answer_);

    curl_off_t asked = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RETRY_AFTER, &asked);
    const auto next = std::chrono::steady_clock::now() +
                      std::max<std::chrono::milliseconds>(pause, std::chrono::seconds{asked});
    // A server that is away before a statement has begun is not waited for.
    const bool may_pass = is_busy(status) || (broke_off(code) && body.empty());
    if (!may_pass || next > deadline) throw failure(code, status);
    for (; std::chrono::steady_clock::now() < next; std::this_thread::sleep_for(10ms))
      throw_if_interrupted();
  }
}

Error Http::failure(CURLcode code, long status) const {
  if (code == CURLE_PEER_FAILED_VERIFICATION) {
    return {Fault::Warehouse, fmt::format("the certificate of {} cannot be trusted", server_),
            "Name the authority that signed it: ca_file=FILE in the warehouse's URL."};
  }
  if (code != CURLE_OK) {
    return {broke_off(code) ? Fault::Outage : Fault::Warehouse,
            fmt::format("cannot reach the warehouse at {}: {}", server_, curl_easy_strerror(code)),
            "Check the host and port in its URL, and whether it needs tls=true."};
  }
  return {is_busy(status) ? Fault::Outage : Fault::Warehouse,
          fmt::format("the warehouse at {} answered with HTTP status {}", server_, status),
          status == 401 || status == 403 ? "Check the user, and the password or token, in its URL."
                                         : "Check that Trino is running there, and run again."};
}

}  // namespace tidemark::trino
