#include "warehouse/trino/address.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>

#include "files/url.h"

namespace tidemark::trino {
namespace {

using Text = std::unique_ptr<char, void (*)(void*)>;

[[noreturn]] void refuse(const std::string& problem, const std::string& remedy) {
  throw Error(Fault::Usage, "the URL of the warehouse " + problem, remedy);
}

std::string decoded(const std::string& text) {
  const Text plain(curl_easy_unescape(nullptr, text.c_str(), 0, nullptr), curl_free);
  return plain.get();
}

void read_option(Address& address, bool& has_tls, const std::string& key,
                 const std::string& value) {
  const std::map<std::string, std::string*> texts{{"token", &address.token},
                                                  {"ca_file", &address.ca_file},
                                                  {"staging", &address.staging},
                                                  {"staging_catalog", &address.staging_catalog}};
  if (texts.contains(key)) {
    *texts.at(key) = value;
  } else if (key == "tls" && (value == "true" || value == "false")) {
    has_tls = value == "true";
  } else if (const auto runs = parse_number<std::uint16_t>(value); runs && key == "tidy_after") {
    address.tidy_after = std::max<std::int64_t>(*runs, 1);
  } else if (const auto age = parse_duration(value); age && key == "keep_snapshots") {
    address.keep_snapshots = *age;
  } else {
    // What is no option may be the rest of a password.
    refuse("has an unknown option, or a wrong value for one",
           "It takes staging, staging_catalog, token, ca_file, tls=true, tidy_after=24 and "
           "keep_snapshots=7d.");
  }
}

}  // namespace

Address read_address(const Project& project) {
  Url url;
  url.set(CURLUPART_URL, project.warehouse.location, CURLU_NON_SUPPORT_SCHEME);
  const Names path = split(url.part(CURLUPART_PATH), '/');
  if (url.part(CURLUPART_USER).empty() || path.size() != 3 || path[1].empty() || path[2].empty()) {
    refuse("is not valid",
           "Write trino://USER@HOST:PORT/CATALOG/SCHEMA?staging=FOLDER. In a password, write @ as "
           "%40, / as %2F and % as %25.");
  }
  Address address{.user = decoded(url.part(CURLUPART_USER)),
                  .password = decoded(url.part(CURLUPART_PASSWORD)),
                  .catalog = fold_case(decoded(path[1])),
                  .schema = fold_case(decoded(path[2]))};
  const std::string port = url.part(CURLUPART_PORT);
  bool has_tls = port.empty() || port == "443";
  for (const std::string& option : split(url.part(CURLUPART_QUERY), '&')) {
    const std::size_t sign = std::min(option.find('='), option.size());
    if (!option.empty())
      read_option(address, has_tls, option.substr(0, sign),
                  decoded(option.substr(sign)).erase(0, 1));
  }
  // No secret travels in the clear.
  has_tls |= !address.password.empty() || !address.token.empty() || !address.ca_file.empty();
  address.server = fmt::format("{}://{}{}{}", has_tls ? "https" : "http", url.part(CURLUPART_HOST),
                               port.empty() ? "" : ":", port);

  if (address.staging.empty()) {
    refuse("names no place for rows on their way in",
           "Add ?staging=FOLDER or ?staging=s3://BUCKET/PREFIX, which Trino can read too.");
  }
  const auto folder = std::filesystem::absolute(project.folder);
  if (!address.staging.starts_with("s3://"))
    address.staging = (folder / address.staging).lexically_normal();
  if (!address.ca_file.empty()) address.ca_file = folder / address.ca_file;
  return address;
}

}  // namespace tidemark::trino
