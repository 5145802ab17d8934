#pragma once

#include "calibration/parameters.hpp"

namespace collsim {

/// Sets each variable's spread from how far the built-in platforms' fits have moved that key from their first guesses.
/// A platform that was fitted to a log from the folder of one of `logs` is left out, since it is the same site.
void learn_spreads(std::vector<FreeParameter>& variables, const std::vector<std::string>& logs);

}  // namespace collsim
