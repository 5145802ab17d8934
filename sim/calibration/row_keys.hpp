#pragma once

#include "calibration/logs/log.hpp"
#include "calibration/sources.hpp"

namespace collsim {

/// The scenario that reproduces a row: what its log says, between the user's overrides and fallbacks.
/// Throws InputError, which asks for what none of them tells.
Value keys_of_row(const logs::Row& row, const LogSource& source);

}  // namespace collsim
