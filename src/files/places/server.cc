// FTP, FTPS and SFTP, through libcurl.
#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "base/authorities.h"
#include "base/interrupt.h"
#include "files/places/place.h"
#include "files/url.h"

namespace tidemark {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_file(const LocalFile& local, const char* mode) {
  File file(std::fopen(local.path.c_str(), mode), std::fclose);
  if (!file) throw std::system_error(errno, std::generic_category(), "temporary file");
  return file;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string remedy_for(CURLcode code, bool is_sftp) {
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
      return is_sftp ? "Its host key is unknown or has changed. Once you trust it, add it to "
                       "known_hosts."
                     : "If you trust its certificate, name that in the source's `ca_file`.";
    case CURLE_LOGIN_DENIED: return "Check the user, and the password or key.";
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST: return "Check the host and the port in its URL.";
    case CURLE_REMOTE_ACCESS_DENIED:
    case CURLE_REMOTE_FILE_NOT_FOUND: return "Check the path, and the user's rights to it.";
    default: return "Nothing of it was kept. Run again.";
  }
}

class Server final : public Place {
 public:
  explicit Server(const SourceSpec& spec)
      : spec_(spec), is_sftp_(spec.system == SourceSpec::System::Sftp) {
    const std::string url = spec.location + (spec.location.ends_with('/') ? "" : "/");
    if (!url_.set(CURLUPART_URL, url, CURLU_ALLOW_SPACE)) {
      throw spec.name.error(
          fmt::format("the URL of {} is not valid", spec.name.text),
          "Write it like sftp://USER:PASSWORD@HOST:PORT/FOLDER. In a password, write @ as "
          "%40, / as %2F and % as %25.");
    }
    root_ = url_.part(CURLUPART_PATH, CURLU_URLDECODE);
    // To curl, ftps:// means TLS from the first byte, which servers offer on port 990 alone.
    needs_tls_ = url_.part(CURLUPART_SCHEME) == "ftps";
    if (needs_tls_ && url_.part(CURLUPART_PORT) != "990") url_.set(CURLUPART_SCHEME, "ftp");
  }

  Names list(const std::string& folder) override {
    const LocalFile listing = LocalFile::temporary();
    prepare(folder);
    set(CURLOPT_DIRLISTONLY, 1L);
    const CURLcode code = download(listing);
    // Some FTP servers answer that an empty folder has no such file.
    if (is_missing(code) && (!folder.empty() || (!is_sftp_ && code != CURLE_REMOTE_ACCESS_DENIED)))
      return {};
    require(code, "list", folder.empty() ? "its folder" : folder);
    std::ifstream lines(listing.path);
    Names names;
    for (std::string line; std::getline(lines, line);) {
      if (line.ends_with('\r')) line.pop_back();
      if (!line.empty() && line != "." && line != "..") names.push_back(fs::path(line).filename());
    }
    return names;
  }

  std::optional<FileStatus> status(const std::string& name) override {
    prepare(name);
    set(CURLOPT_NOBODY, 1L);
    set(CURLOPT_FILETIME, 1L);
    const CURLcode code = download(LocalFile::temporary());
    if (is_missing(code)) return std::nullopt;
    require(code, "look at", name);
    curl_off_t size = -1;
    curl_off_t seconds = -1;
    curl_easy_getinfo(curl_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
    curl_easy_getinfo(curl_.get(), CURLINFO_FILETIME_T, &seconds);
    if (seconds < 0) return FileStatus{.size = size};
    return FileStatus{.signature = fmt::format("{}:{}", size, seconds),
                      .size = size,
                      .modified = instant_at(seconds * 1'000'000)};
  }

  LocalFile fetch(const std::string& name) override {
    LocalFile local = LocalFile::temporary();
    prepare(name);
    require(download(local), "download", name);
    return local;
  }

  void publish(const Names& names, const FileWriter& write) override {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const LocalFile local = LocalFile::temporary();
      write(i, local.path);
      const File file = open_file(local, "rb");
      prepare(draft_name(names[i]));
      set(CURLOPT_UPLOAD, 1L);
      set(CURLOPT_READDATA, file.get());
      set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(fs::file_size(local.path)));
      set(CURLOPT_FTP_CREATE_MISSING_DIRS, CURLFTP_CREATE_DIR);
      require(curl_easy_perform(curl_.get()), "upload", names[i]);
    }
    for (const std::string& name : names) {
      const std::string from = argument(draft_name(name));
      const Names rename = is_sftp_ ? Names{fmt::format("rename {} {}", from, argument(name))}
                                    : Names{"RNFR " + from, "RNTO " + argument(name)};
      if (send(name, rename) == CURLE_OK) continue;
      remove(name);  // This server does not rename over a file.
      require(send(name, rename), "rename", name);
    }
  }

  void remove(const std::string& name) override {
    require(send(name, {(is_sftp_ ? "*rm " : "*DELE ") + argument(name)}), "remove", name);
  }

 private:
  void set(CURLoption option, auto value) { curl_easy_setopt(curl_.get(), option, value); }

  static bool is_missing(CURLcode code) {
    return code == CURLE_REMOTE_FILE_NOT_FOUND || code == CURLE_FTP_COULDNT_RETR_FILE ||
           code == CURLE_REMOTE_ACCESS_DENIED;
  }

  void require(CURLcode code, std::string_view action, const std::string& name) const {
    if (code == CURLE_OK) return;
    throw_if_interrupted();
    throw Error(Fault::Source,
                fmt::format("cannot {} {} at {}: {}", action, name, spec_.name.text,
                            error_.front() != '\0' ? error_.data() : curl_easy_strerror(code)),
                remedy_for(code, is_sftp_));
  }

  /// Begins a request. The connection stays.
  void prepare(const std::string& name) {
    if (name.find_first_of("\r\n") != std::string::npos) {
      throw Error(Fault::Source, fmt::format("the name {:?} holds a line break", name),
                  "Rename the file.");
    }
    curl_easy_reset(curl_.get());
    url_.set(CURLUPART_PATH, root_ + name, CURLU_URLENCODE);
    set(CURLOPT_CURLU, url_.handle());
    set(CURLOPT_PROTOCOLS_STR, "ftp,ftps,sftp");
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, 20L);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, 120L);
    set(CURLOPT_NOPROGRESS, 0L);
    set(
        CURLOPT_XFERINFOFUNCTION, +[](void*, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
          return interruption().stop_requested() ? 1 : 0;
        });
    if (needs_tls_) set(CURLOPT_USE_SSL, CURLUSESSL_ALL);
    const std::string authority = authorities(spec_.ca_file);
    if (!authority.empty()) set(CURLOPT_CAINFO, authority.c_str());
    if (is_sftp_) prepare_ssh();
  }

  void prepare_ssh() {
    const fs::path home = fs::path(environment("HOME")) / ".ssh";
    const fs::path hosts =
        spec_.known_hosts.empty() ? home / "known_hosts" : fs::path(spec_.known_hosts);
    set(CURLOPT_SSH_KNOWNHOSTS, hosts.c_str());
    fs::path key = spec_.private_key;
    for (const char* usual : {"id_ed25519", "id_ecdsa", "id_rsa"}) {
      if (key.empty() && fs::exists(home / usual)) key = home / usual;
    }
    if (!key.empty()) set(CURLOPT_SSH_PRIVATE_KEYFILE, key.c_str());
  }

  CURLcode download(const LocalFile& into) {
    const File file = open_file(into, "wb");
    set(CURLOPT_WRITEDATA, file.get());
    const CURLcode code = curl_easy_perform(curl_.get());
    return code == CURLE_OK && std::fflush(file.get()) != 0 ? CURLE_WRITE_ERROR : code;
  }

  /// How a command names a file. FTP's run in the file's folder; SFTP's take quoted paths.
  [[nodiscard]] std::string argument(const std::string& name) const {
    if (!is_sftp_) return fs::path(name).filename();
    std::string quoted = "\"";
    for (const char letter : root_.substr(root_.starts_with("/~/") ? 3 : 0) + name) {
      if (letter == '"' || letter == '\\') quoted += '\\';
      quoted += letter;
    }
    return quoted + '"';
  }

  CURLcode send(const std::string& about, const Names& commands) {
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> list(nullptr, curl_slist_free_all);
    for (const std::string& command : commands)
      list.reset(curl_slist_append(list.release(), command.c_str()));
    prepare(about.substr(0, about.rfind('/') + 1));
    set(CURLOPT_NOBODY, 1L);
    set(CURLOPT_POSTQUOTE, list.get());
    return download(LocalFile::temporary());
  }

  SourceSpec spec_;
  bool is_sftp_;
  bool needs_tls_ = false;
  std::string root_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  Url url_;
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

std::unique_ptr<Place> open_server(const SourceSpec& spec) {
  return std::make_unique<Server>(spec);
}

}  // namespace tidemark
