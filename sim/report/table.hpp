#pragma once

#include <string>

#include "core/json.hpp"

namespace collsim {

/// Results for a terminal: what all have in common, then a row each with the fastest of its rivals marked, then
/// the detail of those that have any.
std::string results_table(const Json& results);

}  // namespace collsim
