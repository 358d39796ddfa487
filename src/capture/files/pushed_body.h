#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "capture/files/file_columns.h"

namespace tidemark {

/// A pushed body, open for reading.
struct PushedBody {
  /// `held` are the feed's columns so far.
  PushedBody(const Project& project, const Step& feed, const Columns& held, const FileInput& input);
  PushedBody(const PushedBody&) = delete;
  PushedBody& operator=(const PushedBody&) = delete;

  FileLayout layout;  ///< The feed's, without the fields that a list of deletes leaves out.
  std::unique_ptr<FileReader> reader;
  FileColumns shape;
  Rejects rejects;
  Stream rows;  ///< `shape.columns`, and kChangeField.
};

struct PushCounts {
  std::int64_t rows = 0;
  std::int64_t rejected = 0;
};

/// Reads a body as its load will, and throws for whatever would stop that: once a push is
/// accepted, its sender is gone. `extension` tells its format.
PushCounts examine_push(const Project& project, const Step& feed, const LocalFile& body,
                        const std::string& extension);

}  // namespace tidemark
