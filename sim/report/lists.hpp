#pragma once

#include <string>

#include "core/json.hpp"

namespace collsim {

/// A table for each list in a result that a terminal should show: a program's steps, and all that --detail adds.
std::string list_tables(const Json& result);

}  // namespace collsim
