#pragma once

#include <cstdlib>
#include <string>

namespace tidemark {

/// The file of certificates to trust: `own` if given, or else `$SSL_CERT_FILE`, which the program
/// sets to the system's as it starts. Empty if there is neither. libcurl must be told.
inline std::string authorities(const std::string& own = {}) {
  const char* usual = std::getenv("SSL_CERT_FILE");
  return own.empty() && usual != nullptr ? usual : own;
}

}  // namespace tidemark
