#pragma once

#include "sources/odbc/vendor.h"

namespace tidemark::odbc {

std::vector<Names> tables(const Connection& connection);
std::optional<Outline> outline(const Connection& connection, const Relation& relation);
Relation describe(const Connection& connection, const Vendor& vendor, const FeedSpec& feed);

}  // namespace tidemark::odbc
