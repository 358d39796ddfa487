#pragma once

#include "sources/odbc/vendor.h"

namespace tidemark::odbc {

Relation describe(const Connection& connection, const Vendor& vendor, const FeedSpec& feed);

}  // namespace tidemark::odbc
