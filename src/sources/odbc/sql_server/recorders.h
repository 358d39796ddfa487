#pragma once

#include "sources/odbc/vendor.h"

namespace tidemark::odbc {

/// Change Data Capture, with a capture instance for each feed. The server fills it a few seconds
/// late, so its position may lie that far before the view.
std::unique_ptr<Recorder> record_by_cdc(const Connection& connection, const Vendor& vendor,
                                        const std::string& subscriber);

/// Change Tracking. It keeps only keys, so the rows are taken from the view.
std::unique_ptr<Recorder> record_by_tracking(const Connection& connection, const Vendor& vendor,
                                             const std::string& subscriber);

inline constexpr const char* kAllowSnapshots =
    "ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON";
bool allows_snapshots(const Connection& connection);

std::string unicode_literal(std::string_view text);

}  // namespace tidemark::odbc
