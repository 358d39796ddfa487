// The text of tidemark.yml.
#pragma once

#include <string>
#include <string_view>

#include "proposal/address.h"
#include "proposal/star.h"

namespace tidemark::proposal {

std::string project_text(const Star& star, const Address& address);

/// An example of each section, for a user who names no source.
std::string_view starter_text();

}  // namespace tidemark::proposal
