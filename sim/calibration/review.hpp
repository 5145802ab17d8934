#pragma once

#include "calibration/fit.hpp"
#include "calibration/trials.hpp"

namespace collsim {

/// Adds the warnings that a finished fit deserves: of rows left out, of logs that look unhealthy beside the base, of
/// rows that the model cannot follow, and of keys on their bounds. Unhealthy logs are also noted in its record.
void review_fit(const Trials& trials, Fit& fit);

}  // namespace collsim
