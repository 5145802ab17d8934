#pragma once

#include <string>

namespace collsim {

/// Each registered algorithm: what it does, who has it, its parameters, when it applies and what it costs.
std::string algorithm_catalogue();

/// The name and the description of each built-in "platform" or "scenario".
std::string file_catalogue(const std::string& kind);

}  // namespace collsim
