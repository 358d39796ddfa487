#include "cli/surroundings.h"

#include <cstdlib>
#include <filesystem>
#include <initializer_list>

namespace tidemark::cli {
namespace {

namespace fs = std::filesystem;

void default_to_first(const char* variable, std::initializer_list<fs::path> candidates) {
  for (const fs::path& path : candidates) {
    std::error_code ignored;
    if (fs::exists(path, ignored)) setenv(variable, path.c_str(), /*replace=*/0);
  }
}

}  // namespace

void point_libraries_at_their_files() {
  default_to_first("SSL_CERT_FILE",
                   {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                    "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"});
  std::error_code error;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", error).parent_path().parent_path();
  if (!error) default_to_first("MARIADB_PLUGIN_DIR", {prefix / "lib/mariadb/plugin"});
}

}  // namespace tidemark::cli
