#pragma once

#include <span>
#include <string>

#include "postgres/connection.h"
#include "sources/recorder.h"

namespace tidemark::postgres {

/// The statements that make the publication and the slot called `name` cover exactly these tables,
/// with whole old rows. A table gets its replica identity back when its last publication leaves.
Names publish(Connection& connection, const std::string& name, std::span<const Follower> followers);

/// Throws unless the server could log the table's changes.
void require_loggable(Connection& connection, const Relation& relation);

std::string create_slot(const std::string& name);
std::string drop_slot(const std::string& name);

}  // namespace tidemark::postgres
