#pragma once

#include <string>

#include "core/keys.hpp"

namespace collsim {

/// Every key of a file, with the names that an editor can offer.
std::vector<Field> scenario_fields();
std::vector<Field> platform_fields();

/// JSON Schemas (draft 7) from the declarations that the parser reads by. They know each key and name in its usual
/// spelling, and leave the ranges and the units of values to the parser.
std::string scenario_schema();
std::string platform_schema();

}  // namespace collsim
