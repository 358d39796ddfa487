#pragma once

#include <cstdint>
#include <string>

#include "project/project.h"

namespace tidemark::trino {

/// What a `trino://` URL says.
struct Address {
  std::string server;  ///< As in `https://host:8443`.
  std::string user;
  std::string password;
  std::string token;
  std::string ca_file;
  std::string catalog;
  std::string schema;

  std::string staging;                   ///< An absolute path, or an `s3://` URL.
  std::string staging_catalog = "hive";  ///< A Hive catalog that can read it.

  std::int64_t tidy_after = 24;  ///< Runs, or commits of one run.
  Duration keep_snapshots = std::chrono::days{7};
};

/// Throws a usage error, which never repeats the URL.
Address read_address(const Project& project);

}  // namespace tidemark::trino
